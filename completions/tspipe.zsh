#compdef pipe-compress pipe-diff pipe-dump pipe-extract pipe-filter pipe-send pipectl
# Completion of the tspipe tools for zsh. The tools answer from their own option tables.

local -a plain answer whole unfinished
local line offer meaning before result=1

plain=("${(@Q)words[1,CURRENT-1]}" "${(Q)PREFIX}")
plain=("${(@)plain/#\~\//$HOME/}")
answer=("${(@f)$("$plain[1]" --complete "${(@)plain[2,-1]}" 2>/dev/null)}")

for line in "${(@)answer[2,-1]}"; do
    offer=${line%%$'\t'*} meaning=${line#*$'\t'}
    line=${${offer//\\/\\\\}//:/\\:}${meaning:+:$meaning}
    if [[ $offer == *[=:/] ]]; then
        unfinished+=("$line")
    else
        whole+=("$line")
    fi
done
_describe -t values value whole -- unfinished -S '' && result=0

before=${answer[1]#*$'\t'}
case $answer[1] in
files*) compset -p $#before; _files && result=0 ;;
folders*) compset -p $#before; _files -/ && result=0 ;;
esac
return result
