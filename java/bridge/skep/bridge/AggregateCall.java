package skep.bridge;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One call of a UDAF, and its states, which Skep knows by number and passes among threads. A state
 * is a list of pieces that never change, so that it can be combined into many others.
 */
final class AggregateCall implements Service {
  private final Class<?> function;
  private final boolean inParts;
  private final byte[] arguments;
  private final Map<Long, State> states = new ConcurrentHashMap<>();
  private final Map<Channel, Aggregator> aggregators = new ConcurrentHashMap<>();

  private static final class State {
    List<byte[]> pieces = Collections.emptyList();
    Object open; // The rows that follow the pieces, as the aggregator holds them.

    void add(List<byte[]> later, Aggregator aggregator) throws Exception {
      seal(aggregator);
      if (pieces.isEmpty()) {
        pieces = new ArrayList<>(later);
      } else {
        pieces.addAll(later);
      }
    }

    synchronized List<byte[]> seal(Aggregator aggregator) throws Exception {
      if (open != null) {
        pieces = new ArrayList<>(pieces);
        pieces.add(aggregator.seal(open));
        open = null;
      }
      return pieces;
    }
  }

  /** Replies with the result's type. */
  AggregateCall(Input request, Output reply) throws Exception {
    function = Session.load(request.readString());
    inParts = request.readBoolean();
    arguments = request.readBytes();
    Types.write(Types.of(newAggregator().result()), reply);
  }

  /** The first column names a state for each row. Any second holds what is done to it. */
  @Override
  public void answer(String operation, Channel channel) throws Exception {
    Aggregator aggregator = aggregators.get(channel);
    if (aggregator == null) {
      aggregator = newAggregator();
      aggregators.put(channel, aggregator);
    }
    Input numbers = channel.field(1);
    Input[] columns = channel.fieldsFrom(2);
    if (operation.equals("update")) {
      update(numbers, columns, aggregator);
      return;
    }
    Output out = channel.reply();
    while (numbers.hasMore()) {
      long number = numbers.readLong();
      switch (operation) {
        case "combine":
          state(number).add(piecesOf(columns[0].readLong(), aggregator), aggregator);
          break;
        case "load":
          state(number).add(load(columns[0]), aggregator);
          break;
        case "save":
          save(piecesOf(number, aggregator), out);
          break;
        case "finish":
          aggregator.finish(piecesOf(number, aggregator), out);
          break;
        default:
          states.remove(number);
      }
    }
  }

  @Override
  public void close() throws Exception {
    for (Aggregator aggregator : aggregators.values()) {
      aggregator.close();
    }
  }

  private Aggregator newAggregator() throws Exception {
    Arguments own = new Arguments(new Input(arguments, 0, arguments.length));
    return inParts ? new PartialAggregator(function, own) : new WholeAggregator(function, own);
  }

  private void update(Input numbers, Input[] columns, Aggregator aggregator) throws Exception {
    State state = null;
    long previous = 0;
    while (numbers.hasMore()) {
      long number = numbers.readLong();
      if (state == null || number != previous) {
        state = state(number);
        previous = number;
      }
      state.open = aggregator.add(state.open, columns);
    }
  }

  private State state(long number) {
    State state = states.get(number);
    return state != null ? state : states.computeIfAbsent(number, absent -> new State());
  }

  private List<byte[]> piecesOf(long number, Aggregator aggregator) throws Exception {
    State state = states.get(number);
    return state == null ? Collections.emptyList() : state.seal(aggregator);
  }

  /** Writes one BINARY value. */
  private static void save(List<byte[]> pieces, Output out) {
    out.writeBoolean(true);
    int sizeAt = out.extend(4);
    pieces.forEach(piece -> out.writeBytes(piece, piece.length));
    out.setInt(sizeAt, out.size() - sizeAt - 4);
  }

  private static List<byte[]> load(Input in) {
    List<byte[]> pieces = new ArrayList<>();
    int size = in.readBoolean() ? in.readInt() : 0;
    for (int end = in.position() + size; in.position() < end; ) {
      pieces.add(in.readBytes());
    }
    return pieces;
  }
}
