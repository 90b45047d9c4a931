package skep.bridge;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;

/** Looks into class files (chapter 4 of the Java Virtual Machine Specification). */
final class ClassFiles {
  /** The bytes that follow each tag of the constant pool; text has a length of its own. */
  private static final int[] CONSTANT_SIZES = {
    0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2
  };

  private ClassFiles() {}

  /** Whether a void method with no parameters is known to do nothing but return. */
  static boolean isEmpty(Method method) throws IOException {
    Class<?> owner = method.getDeclaringClass();
    String path = "/" + owner.getName().replace('.', '/') + ".class";
    try (InputStream file = owner.getResourceAsStream(path)) {
      return file != null
          && codeSize(new DataInputStream(new BufferedInputStream(file)), method.getName()) == 1;
    }
  }

  private static int codeSize(DataInputStream in, String method) throws IOException {
    skip(in, 8);
    String[] texts = new String[in.readUnsignedShort()];
    for (int i = 1; i < texts.length; i++) {
      int tag = in.readUnsignedByte();
      if (tag >= CONSTANT_SIZES.length) {
        return -1;
      }
      texts[i] = tag == 1 ? in.readUTF() : null;
      skip(in, CONSTANT_SIZES[tag]);
      i += CONSTANT_SIZES[tag] / 8; // A long or a double takes two entries.
    }
    skip(in, 6);
    skip(in, 2 * in.readUnsignedShort());
    for (int fieldsThenMethods = 0; fieldsThenMethods < 2; fieldsThenMethods++) {
      for (int members = in.readUnsignedShort(); members > 0; members--) {
        skip(in, 2);
        String member = texts[in.readUnsignedShort()] + texts[in.readUnsignedShort()];
        for (int attributes = in.readUnsignedShort(); attributes > 0; attributes--) {
          String attribute = texts[in.readUnsignedShort()];
          int size = in.readInt();
          if (member.equals(method + "()V") && attribute.equals("Code")) {
            skip(in, 4);
            return in.readInt();
          }
          skip(in, size);
        }
      }
    }
    return -1;
  }

  private static void skip(DataInputStream in, int count) throws IOException {
    in.readFully(new byte[count]);
  }
}
