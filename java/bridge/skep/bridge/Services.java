package skep.bridge;

/** The operations that start something. Apart from Bridge, which must load without Hive. */
final class Services {
  private Services() {}

  /** Returns null for an operation that only answers. */
  static Service open(String operation, Input head, Channel channel) throws Exception {
    switch (operation) {
      case "describe":
        FunctionClass.describe(Session.load(head.readString()), channel.reply());
        return null;
      case "scalar":
        return new ScalarCall(head, channel.reply());
      case "table":
        return new TableCall(head, channel.reply());
      case "aggregate":
        return new AggregateCall(head, channel.reply());
      case "check":
        Table.checkClass(head.readString(), Session.load(head.readString()));
        return null;
      case "columns":
        new Table(head).writeColumns(channel.reply());
        return null;
      case "extension":
        channel.reply().writeString(new Table(head).fileExtension());
        return null;
      case "plain":
        channel.reply().writeBoolean(RecordEncoder.suits(new Table(head).newSerializer()));
        return null;
      case "decoder":
        return new RecordDecoder(head);
      case "reader":
      case "record reader":
        return new SplitReader(head, operation.equals("reader"));
      case "encoder":
        return new RecordEncoder(head, channel.reply());
      case "writer":
      case "record writer":
        return new FileWriter(head, operation.equals("writer"));
      default:
        throw new Refusal("An earlier failure has closed the class");
    }
  }
}
