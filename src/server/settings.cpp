#include "server/settings.h"

namespace skep::server {

const Setting kMaxSessions{"skep.server.max.sessions", SettingType::Integer, "256",
                           "Sessions that a server keeps open. It refuses further ones."};
const Setting kMaxRunning{"skep.server.max.running", SettingType::Integer, "0",
                          "Queries that a server runs at once; the others queue. 0 means two for "
                          "each core, at least four, and at most one for each 256MB of "
                          "skep.memory.limit."};
const Setting kMaxMessageSize{"hive.server2.thrift.max.message.size", SettingType::Size, "100MB",
                              "The largest request that a server reads."};
const Setting kMaxSpilledResults{"skep.server.max.spilled.results", SettingType::Size, "10GB",
                                 "Disk space for rows that a server's clients have not fetched "
                                 "yet. A query that needs more fails."};
const Setting kIdleSessionTimeout{"hive.server2.idle.session.timeout", SettingType::Duration, "4h",
                                  "A server closes a session that is unused for this long. 0 is "
                                  "no limit."};
const Setting kIdleOperationTimeout{"hive.server2.idle.operation.timeout", SettingType::Duration,
                                    "2h",
                                    "A server drops a result that is not fetched for this long. 0 "
                                    "is no limit."};
const Setting kDrainTimeout{"hive.server2.graceful.stop.timeout", SettingType::Duration, "1800s",
                            "How long a server that is told to stop lets statements finish."};
const Setting kHistorySize{"hive.server2.webui.max.historic.queries", SettingType::Integer, "200",
                           "Finished statements that a server remembers for its web page."};
const Setting kMaxWebResultSize{"skep.web.max.result.size", SettingType::Size, "64MB",
                                "The web UI stops a query when its rows take this much as CSV. "
                                "Downloading them then runs the query again."};
const Setting kHttpPath{"hive.server2.thrift.http.path", SettingType::Text, "cliservice",
                        "The path of HiveServer2 over HTTP."};
const Setting kDefaultFetchSize{"hive.server2.thrift.resultset.default.fetch.size",
                                SettingType::Integer, "10000",
                                "Rows that a JDBC client fetches at a time, unless it is told "
                                "otherwise."};
const Setting kLeaseTimeout{"hive.txn.timeout", SettingType::Duration, "300s",
                            "A lock or a transaction of a metastore client ends after this long "
                            "without a heartbeat. 0 is no limit."};

}  // namespace skep::server
