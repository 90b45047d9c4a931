package skep.cluster;

/** An application on one kind of cluster. It runs one stage at a time. */
interface Backend {
  /** Starts an application, or says why it cannot. */
  interface Factory {
    Backend start(Launch launch) throws Exception;
  }

  /** About how many tasks can run at once. */
  int slots();

  boolean isAlive();

  /** Gives the watcher a result for each task, unless it is stopped. No task runs afterwards. */
  void run(Stage stage, Watcher watcher) throws Exception;

  /** Drops a stage's blocks. */
  void release(int stage) throws Exception;

  void close() throws Exception;
}
