import java.util.Locale;
import org.apache.hadoop.hive.ql.exec.UDF;

/** A URL without its query, in lower case. */
public final class UrlPath extends UDF {
  /** Hive finds this method by its name. */
  public String evaluate(String url) {
    if (url == null) {
      return null;
    }
    int query = url.indexOf('?');
    return (query < 0 ? url : url.substring(0, query)).toLowerCase(Locale.ROOT);
  }
}
