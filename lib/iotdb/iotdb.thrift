# The part of IoTDB's client service that tspipe calls. Only method names, field ids and types are on the wire.
# Every field of a reply is optional, so that a missing one is judged by our code and not by the generated.
namespace c_glib Rpc

struct Status {
  1: optional i32 code
  2: optional string message
  3: optional list<Status> parts
}

# What Thrift sends in place of a reply when a call throws. The library's own class for it leaks.
struct Thrown {
  1: optional string message
  2: optional i32 kind
}

struct Properties {
  1: optional string version
  3: optional string precision
  5: optional i32 frame_limit
}

struct LoginRequest {
  1: required i32 protocol_version
  2: required string zone
  3: required string user
  4: required string password
  5: required map<string, string> settings
}

struct LoginReply {
  1: optional Status status
  3: optional i64 session
}

struct ExecuteRequest {
  1: required i64 session
  2: required string sql
  3: required i64 statement
  4: required i32 fetch_rows
  5: required i64 timeout_ms
}

struct ExecuteReply {
  1: optional Status status
  2: optional i64 query
  3: optional list<string> names
  6: optional list<string> type_names
  9: optional map<string, i32> place_by_name
  13: optional list<binary> blocks
  14: optional bool more
  17: optional list<i32> places
}

struct FetchRequest {
  1: required i64 session
  2: required string sql
  3: required i32 fetch_rows
  4: required i64 query
  5: required bool by_time
  7: required i64 statement
}

struct FetchReply {
  1: optional Status status
  6: optional list<binary> blocks
  7: optional bool more
}

# Without a query, it closes the statement.
struct CloseRequest {
  1: required i64 session
  2: optional i64 query
  3: required i64 statement
}

struct TransferRequest {
  1: required i8 version
  2: required i16 kind
  3: required binary body
}

struct TransferReply {
  1: optional Status status
  2: optional binary body
}

service Iotdb {
  Properties getProperties()
  LoginReply openSession(1: LoginRequest request)
  i64 requestStatementId(1: i64 session)
  ExecuteReply executeStatementV2(1: ExecuteRequest request)
  FetchReply fetchResultsV2(1: FetchRequest request)
  Status closeOperation(1: CloseRequest request)
  TransferReply pipeTransfer(-1: TransferRequest request)
}
