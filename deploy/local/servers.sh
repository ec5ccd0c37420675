#!/usr/bin/env bash
# servers.sh up | down | with COMMAND...: Kafka and Redis on loopback, with their files in .local/.
# `with` runs a command against them, and afterwards stops the ones that it had to start.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
home="$(cd "$here/../.." && pwd)/.local"
jars="$home/kafka-jars"
export PATH="$PATH:$home/tools/bin"
started=()

listening() { (exec 3<>"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }

# A process id can be reused, so the process must also name this server's folder.
running() {
  [ -f "$home/$1/pid" ] && ps -ww -o args= -p "$(cat "$home/$1/pid")" | grep -qF "$home/$1"
}

launch_redis() {
  "$here/need.sh" redis-server redis-server redis-server
  nohup redis-server --bind 127.0.0.1 --port 16379 --dir "$home/redis" --save "" --set-proc-title no \
    >"$home/redis/log" 2>&1 </dev/null &
}

launch_kafka() {
  "$here/need.sh" java default-jre-headless openjdk=17
  if [ ! -d "$jars" ]; then
    "$here/need.sh" mvn maven maven
    echo "Fetching Kafka" >&2
    mvn -q -B -f "$here/pom.xml" dependency:copy-dependencies -DoutputDirectory="$jars.part"
    mv "$jars.part" "$jars"
  fi
  local config="$home/kafka/server.properties"
  { cat "$here/kafka.properties"; echo "log.dirs=$home/kafka/data"; } >"$config"
  java -cp "$jars/*" kafka.tools.StorageTool format --ignore-formatted -t cmVxZS1sb2NhbC1rYWZrYQ -c "$config" \
    >"$home/kafka/log" 2>&1 || { cat "$home/kafka/log" >&2; exit 1; }
  nohup java -Xmx1g -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -cp "$jars/*" kafka.Kafka "$config" \
    >"$home/kafka/log" 2>&1 </dev/null &
}

start() {
  local name=$1 port=$2
  running "$name" && return
  if listening "$port"; then
    echo "Port $port is taken by a process that this checkout did not start" >&2
    exit 1
  fi
  mkdir -p "$home/$name"
  "launch_$name"
  echo $! >"$home/$name/pid"
  started+=("$name")
  for _ in $(seq 600); do
    listening "$port" && { echo "$name is on 127.0.0.1:$port" >&2; return; }
    kill -0 $! 2>/dev/null || break
    sleep 0.2
  done
  tail -n 20 "$home/$name/log" >&2
  echo "$name did not start" >&2
  exit 1
}

# The data is scratch, so there is nothing for a slow, clean stop to save.
stop() {
  for name in "$@"; do
    if running "$name"; then
      kill -KILL "$(cat "$home/$name/pid")"
      while running "$name"; do sleep 0.1; done
    fi 2>/dev/null
    rm -rf "${home:?}/$name"
  done
}

up() { start redis 16379; start kafka 19092; }

case "${1:-}" in
  up) up ;;
  down) stop kafka redis ;;
  with) trap 'stop ${started[@]+"${started[@]}"}' EXIT; up; "${@:2}" ;;
  *) echo "usage: servers.sh up | down | with COMMAND..." >&2; exit 2 ;;
esac
