package skep.bridge;

/** An object that Skep holds by a handle. */
interface Service {
  /** Reads the rest of the channel's request, and adds to its reply. */
  void answer(String operation, Channel channel) throws Exception;

  default void close() throws Exception {}
}
