#include "client/thrift/open.h"

extern "C" skep::client::Connection* skep_connect(const skep::client::Address& address) {
  return skep::client::open_connection(address).release();
}
