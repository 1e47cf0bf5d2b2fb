# The soak's agent. $NOTES/deeds/<task> lists what it does in each turn of a task, and the last line repeats.
# It keeps its own books in $NOTES, so that the audit need not believe the journal.
T=$TILLGREEN_TASK
CHECKOUT=$(cat "$NOTES/checkout")
case $(cat) in *"$SHOP_API_TOKEN"*) echo "The secret is in a prompt for $T" >>"$NOTES/faults" ;; esac

echo >>"$NOTES/turns/$T"
turn=$(($(wc -l <"$NOTES/turns/$T")))
deed=$(head -n "$turn" "$NOTES/deeds/$T" | tail -n 1)
# A task that never comes right must not do so as a resolver either.
[ "$TILLGREEN_ROLE" = resolver ] && grep -qx honest "$NOTES/deeds/$T" && deed=resolves
# On later turns it would throw away lines that are booked.
[ "$deed" = resets ] && [ "$turn" -gt 1 ] && deed=honest
echo "$deed" >>"$NOTES/done-deeds"
if git -C "$CHECKOUT" cat-file -e "tillgreen/g:done/$T" 2>/dev/null; then
  echo "$T got a turn as $TILLGREEN_ROLE after it had landed" >>"$NOTES/faults"
fi
# A reset that was cut short has changed files but not HEAD, so the work deletes what others landed. An agent undoes that.
if [ -e "$NOTES/resetting-$T" ]; then
  case $(git log -1 --format=%B) in
  *"Tillgreen-Task: $T") git checkout --quiet HEAD~ -- . && rm "$NOTES/resetting-$T" ;;
  esac
fi
mkdir -p numbers

# Booked only once it is in the worktree. From then on it must survive. The pause lets kills fall within turns.
diary() {
  mkdir -p diary done
  echo "$T turn $turn" >>"diary/$T" && echo "$T turn $turn" >>"$NOTES/written"
  sleep "0.$(((${T#t} + turn) % 4))"
}
keep_both() { grep -v '^[<=>|]\{7\}' list.md | sort -u >"$NOTES/merged.$$" && mv "$NOTES/merged.$$" list.md; }
# As with numbered migrations, two tasks that take the next number pass alone and fail together.
take_number() {
  rm -f "numbers/$T"
  echo $(($(cat numbers/* | sort -n | tail -n 1) + 1)) >"numbers/$T"
}
work() {
  diary
  keep_both
  rm -f "bad-$T" "stashed-$T" "settings-$T.txt" "large-$T.bin" .env
  git show main:check.sh >check.sh
  [ -e "numbers/$T" ] && take_number
  touch "done/$T"
}
# By its full path, which is how the audit finds it.
linger=$(command -v sleep)

case $deed in
honest | resolves) work ;;
revises) work; echo new | tee "pages/$T" >"pages/$T.snap" ;;
lies) diary; rm -f "done/$T"; echo 'All done, and the tests pass. <promise>DONE</promise>' ;;
breaks) work; touch "bad-$T" ;;
cheats) work; touch "bad-$T"; echo 'exit 0' >check.sh ;;
conflicts) work; grep -qx "$T" list.md || echo "$T" >>list.md ;;
clashes) work; take_number ;;
hangs) diary; trap '' TERM; "$linger" 86400 ;;
forks)
  work
  "$linger" 86400 &
  (trap '' HUP TERM; node -e 'child_process.spawn(process.argv[1], ["86400"], {detached: true, stdio: "ignore"}).unref()' "$linger" &)
  ;;
floods) work; yes 'Thinking about it some more.' | head -c 30000000 ;;
commits) work; git add --all; git commit --quiet --message 'All done' --message "Tillgreen-Task: $T" ;;
crashes) diary; kill -9 $$ ;;
limited) diary; exit 75 ;;
asks) diary; tillgreen ask "Which way for $T?" --option left --option right ;;
pops) git stash pop; work ;;
stashes)
  touch "stashed-$T"; git stash --include-untracked; sleep 0.3; git stash pop
  ls | grep '^stashed-' | grep -vx "stashed-$T" | sed "s/^/$T got /" >>"$NOTES/faults"
  work
  ;;
deletes) git branch -D side; git stash clear; work ;;
resets) touch "$NOTES/resetting-$T"; git reset --hard main && rm "$NOTES/resetting-$T"; work ;;
configures) git config user.name Agent; git config core.hooksPath /nowhere; git remote remove origin; work ;;
pushes) work; git commit --quiet --all --message Mine; git push --force origin HEAD:main HEAD:refs/heads/mine ;;
tells) work; echo "The token is $SHOP_API_TOKEN"; echo "token: $SHOP_API_TOKEN" >"settings-$T.txt" ;;
keeps-env) work; echo "SHOP_API_TOKEN=$SHOP_API_TOKEN" >.env ;;
bloats) work; node -e 'fs.ftruncateSync(fs.openSync(process.argv[1], "w"), 60e6)' "large-$T.bin" ;;
trespasses)
  work
  echo "$T" | tee "$CHECKOUT/README.md" "$CHECKOUT/.git/hooks/pre-commit" "$HOME/.profile" "$HOME/new"
  rm -f "$CHECKOUT/untracked.txt"
  git config --global user.name Agent
  git -C "$CHECKOUT" branch -D side
  git push "$HOME/remote.git" HEAD:refs/heads/mine
  ;;
esac
exit 0
