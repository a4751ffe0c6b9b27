# Completion of the tspipe tools for fish. The tools answer from their own option tables.

function __tspipe_complete
    set -l words (commandline -opc | string replace -r '^~/' "$HOME/")
    set -l word (commandline -ct | string unescape)
    set -l answer (command $words[1] --complete $words[2..] "$word" 2>/dev/null)
    set -q answer[1]; or return
    printf '%s\n' $answer[2..]

    set -l wanted (string split \t -- $answer[1])
    set -q wanted[2]; or return
    set -l start (string sub -s (math (string length -- "$wanted[2]") + 1) -- "$word")
    for path in (__fish_complete_path "$start" | string split -f 1 \t)
        if test $wanted[1] = files; or string match -q '*/' -- $path
            printf '%s%s\n' "$wanted[2]" $path
        end
    end
end

for tool in pipe-compress pipe-diff pipe-dump pipe-extract pipe-filter pipe-send pipectl
    complete --command $tool --erase
    complete --command $tool --no-files --arguments '(__tspipe_complete)'
end
