# An MCP server that dies as $1 says. It is a shell script because it starts a thousand times.
die() { [ "$how" = "$1" ] && : >"$struck"; }
answer() { printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$1"; }
how=$1 struck=$2

# Its own child must not outlive the run either.
sleep 600 >/dev/null 2>&1 &
die start && exit 3
while read -r line; do
  id=${line##*\"id\":}
  id=${id%%[,\}]*}
  case $line in
  *'"method":"initialize"'*)
    answer '"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"toy","version":"1"}}'
    ;;
  *'"method":"tools/list"'*)
    die list && exit 3
    answer '"result":{"tools":[{"name":"ask","inputSchema":{"type":"object"}}]}'
    ;;
  *'"method":"tools/call"'*)
    die call && kill -9 $$
    die mid-answer && printf '{"jsonrpc":"2.0","id":%s,"result":{"cont' "$id" && exit 3
    die garbage && answer '"result":{"content":[null,{"type":7}]}' && exit 3
    die hang && continue
    answer '"result":{"content":[{"type":"text","text":"the server answered"}]}'
    die answered && exit 0
    ;;
  *'"id":'*) answer '"error":{"code":-32601,"message":"Method not found"}' ;;
  esac
done
