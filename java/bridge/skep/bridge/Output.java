package skep.bridge;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Builds a field, as {@link Input} reads it. */
final class Output {
  private static final int LARGEST = Integer.MAX_VALUE - 16;

  private byte[] array = new byte[0];
  private ByteBuffer numbers;
  private int size;

  /** A capacity for {@code wanted} bytes, with room to grow. */
  static int grownSize(long wanted) {
    if (wanted > LARGEST) {
      throw new Refusal("The values of one batch of rows exceed the limit of 2 GiB");
    }
    return (int) Math.min(LARGEST, wanted + wanted / 2 + 16);
  }

  byte[] array() {
    return array;
  }

  int size() {
    return size;
  }

  void clear() {
    size = 0;
  }

  byte[] toBytes() {
    return Arrays.copyOf(array, size);
  }

  /** Adds bytes to be set, and returns where they start. It may replace the array. */
  int extend(int count) {
    if (count > array.length - size) {
      array = Arrays.copyOf(array, grownSize((long) size + count));
      numbers = ByteBuffer.wrap(array).order(ByteOrder.LITTLE_ENDIAN);
    }
    size += count;
    return size - count;
  }

  void append(byte[] bytes, int start, int length) {
    int at = extend(length);
    System.arraycopy(bytes, start, array, at, length);
  }

  void setInt(int at, int value) {
    numbers.putInt(at, value);
  }

  void writeBoolean(boolean value) {
    writeByte(value ? 1 : 0);
  }

  void writeByte(int value) {
    int at = extend(1);
    array[at] = (byte) value;
  }

  void writeShort(short value) {
    int at = extend(2);
    numbers.putShort(at, value);
  }

  void writeInt(int value) {
    setInt(extend(4), value);
  }

  void writeLong(long value) {
    int at = extend(8);
    numbers.putLong(at, value);
  }

  void writeBytes(byte[] bytes, int length) {
    writeInt(length);
    append(bytes, 0, length);
  }

  void writeString(String text) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    writeBytes(bytes, bytes.length);
  }
}
