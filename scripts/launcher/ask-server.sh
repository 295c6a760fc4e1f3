# Hands a hook to the session's MCP server, whose Python is already running. The other end is
# hooks/rainman_hooks/listener.py. Named pipes carry the payload, which is not redacted yet.
#
# Sourced by the launcher, with $pipes, $calls and $server set. Fails if the hook is still to be
# run, on $payload. Whoever removes the request's pipe owns the event, so only one takes it.

ask_server() {
    request=$pipes/$$.request reply=$pipes/$$.reply
    mkfifo -m 600 "$request" "$reply" & # side by side, since starts are most of the time
    payload=$(cat)
    wait $! || return 1
    # Opening a pipe both ways never blocks. `command` keeps a failure from ending the shell.
    # shellcheck disable=SC2094
    command exec 3<>"$request" 4<"$request" 3>"$request" 5<>"$reply" 6<"$reply" 5>&- || return 1
    start_timer # first, since a quick server removes the reply's pipe
    {
        echo $$ >"$calls" &&
            printf '%s|%s|%s\0%s' "${CLAUDE_PROJECT_DIR:-}" "${CLAUDE_PLUGIN_ROOT:-}" \
                "${CLAUDE_CODE_ENTRYPOINT:-}" "$payload"
    } >&3 4<&- 6<&- &
    writer=$!
    exec 3>&-

    for quarter in 1 2 3 4 5 6 7; do
        [ $quarter = 1 ] || start_timer
        if IFS= read -r answer <&6; then
            kill "$timer"
            wait
            case $answer in
                declined) rm "$request"; return 1 ;;
                ?*) printf '%s\n' "$answer" ;;
            esac
            return 0
        fi
        if rm "$request" || ! kill -0 "$server"; then
            kill "$writer"
            give_up
            return 1
        fi
    done
    give_up # the server has the event, and has missed a hook's deadline
}

# A timeout for `read`, which sh lacks: it meets the pipe's end when `sleep` lets go.
start_timer() {
    { sleep 0.25 3>&- & } >"$reply"
    timer=$!
}

# Later hooks pass the server by until it reads this empty call, and removes the mark.
give_up() {
    rm -f "$reply"
    true >"$pipes/$server.stalled" && echo 1<>"$calls"
    wait
}
