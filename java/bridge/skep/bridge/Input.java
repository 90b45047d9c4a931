package skep.bridge;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads a field. Numbers are little-endian; bytes and lists follow their length. */
final class Input {
  private final byte[] array;
  private final ByteBuffer numbers;
  private final int end;
  private int position;

  Input(byte[] array, int position, int end) {
    this.array = array;
    this.numbers = ByteBuffer.wrap(array).order(ByteOrder.LITTLE_ENDIAN);
    this.position = position;
    this.end = end;
  }

  byte[] array() {
    return array;
  }

  int position() {
    return position;
  }

  boolean hasMore() {
    return position < end;
  }

  /** Passes over bytes, and returns where in the array they start. */
  int skip(int count) {
    position += count;
    return position - count;
  }

  boolean readBoolean() {
    return readByte() != 0;
  }

  byte readByte() {
    return array[position++];
  }

  short readShort() {
    return numbers.getShort(skip(2));
  }

  int readInt() {
    return numbers.getInt(skip(4));
  }

  long readLong() {
    return numbers.getLong(skip(8));
  }

  byte[] readBytes() {
    int start = skip(readInt());
    return Arrays.copyOfRange(array, start, position);
  }

  String readString() {
    int length = readInt();
    return new String(array, skip(length), length, StandardCharsets.UTF_8);
  }

  List<String> readStrings() {
    List<String> strings = new ArrayList<>();
    for (int count = readInt(); count > 0; count--) {
      strings.add(readString());
    }
    return strings;
  }

  Map<String, String> readProperties() {
    Map<String, String> properties = new LinkedHashMap<>();
    for (int count = readInt(); count > 0; count--) {
      properties.put(readString(), readString());
    }
    return properties;
  }
}
