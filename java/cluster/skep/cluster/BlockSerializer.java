package skep.cluster;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import org.apache.spark.serializer.DeserializationStream;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.serializer.SerializerInstance;
import scala.reflect.ClassTag;

/** Shuffles a block as its length and its bytes. The key has done its job by then. */
final class BlockSerializer extends Serializer implements Serializable {
  private static final long serialVersionUID = 1;

  /** Spark knows a stream's end, and a fetch that failed, by the very exception. */
  @SuppressWarnings("unchecked")
  private static <E extends Exception> RuntimeException rethrow(IOException error) throws E {
    throw (E) error;
  }

  @Override
  public boolean supportsRelocationOfSerializedObjects() {
    return true;
  }

  @Override
  public SerializerInstance newInstance() {
    return new Streams();
  }

  /** A shuffle uses only the streams. */
  private static final class Streams extends SerializerInstance {
    @Override
    public SerializationStream serializeStream(OutputStream out) {
      return new Writer(out);
    }

    @Override
    public DeserializationStream deserializeStream(InputStream in) {
      return new Reader(in);
    }

    @Override
    public <T> ByteBuffer serialize(T value, ClassTag<T> tag) {
      throw new UnsupportedOperationException();
    }

    @Override
    public <T> T deserialize(ByteBuffer bytes, ClassTag<T> tag) {
      throw new UnsupportedOperationException();
    }

    @Override
    public <T> T deserialize(ByteBuffer bytes, ClassLoader loader, ClassTag<T> tag) {
      throw new UnsupportedOperationException();
    }
  }

  private static final class Writer extends SerializationStream {
    private final DataOutputStream out;

    Writer(OutputStream out) {
      this.out = new DataOutputStream(out);
    }

    @Override
    public <T> SerializationStream writeKey(T key, ClassTag<T> tag) {
      return this;
    }

    @Override
    public <T> SerializationStream writeObject(T block, ClassTag<T> tag) {
      try {
        out.writeInt(((byte[]) block).length);
        out.write((byte[]) block);
        return this;
      } catch (IOException e) {
        throw rethrow(e);
      }
    }

    @Override
    public void flush() {
      try {
        out.flush();
      } catch (IOException e) {
        throw rethrow(e);
      }
    }

    @Override
    public void close() {
      try {
        out.close();
      } catch (IOException e) {
        throw rethrow(e);
      }
    }
  }

  private static final class Reader extends DeserializationStream {
    private final DataInputStream in;

    Reader(InputStream in) {
      this.in = new DataInputStream(new BufferedInputStream(in));
    }

    @Override
    public <T> T readKey(ClassTag<T> tag) {
      return null;
    }

    @Override
    @SuppressWarnings("unchecked")
    public <T> T readObject(ClassTag<T> tag) {
      try {
        byte[] block = new byte[in.readInt()];
        try {
          in.readFully(block);
        } catch (java.io.EOFException e) {
          throw new IOException("A shuffle's block is cut short", e);
        }
        return (T) block;
      } catch (IOException e) {
        throw rethrow(e);
      }
    }

    @Override
    public void close() {
      try {
        in.close();
      } catch (IOException e) {
        throw rethrow(e);
      }
    }
  }
}
