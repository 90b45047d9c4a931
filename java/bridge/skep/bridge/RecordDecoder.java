package skep.bridge;

/** Decodes the records that Skep has read from a text file or a SequenceFile. */
final class RecordDecoder implements Service {
  private final RowReader rows;
  private final Records records;

  RecordDecoder(Input request) throws Exception {
    rows = new RowReader(new Table(request), request);
    records = new Records(request.readBoolean());
  }

  @Override
  public void answer(String operation, Channel channel) throws Exception {
    rows.startBatch(channel);
    for (Input in = channel.field(1); in.hasMore(); ) {
      rows.add(records.read(in));
    }
  }
}
