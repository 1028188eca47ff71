package standin.server;

/** Fixed-point text without {@link java.util.Formatter}, which is slow to load. */
public final class Decimals {
  private Decimals() {}

  public static String format(double value, int decimalPlaces) {
    long scale = (long) Math.pow(10, decimalPlaces);
    long scaled = Math.round(Math.abs(value) * scale);
    return (value < 0 ? "-" : "") + scaled / scale + "." + Long.toString(scale + scaled % scale).substring(1);
  }
}
