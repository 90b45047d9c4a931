package skep.bridge;

/** A failure whose message says all, so that it is reported with no class name or frames. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  Refusal(String message) {
    super(message);
  }
}
