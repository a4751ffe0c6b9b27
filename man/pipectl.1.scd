pipectl(1)

# NAME

pipectl - keep pipes, and run each as a supervised chain of the tspipe tools

# SYNOPSIS

*pipectl* _COMMAND_ [_OPTION_]... [_OPERAND_]...

# DESCRIPTION

*pipectl* takes the statements of IoTDB's Data Sync. It stores each pipe in its
home folder, and runs it as *pipe-extract*(1), a processor if there is one, and
*pipe-send*(1), which it finds beside its own executable. A pipe starts when it
is created, outlives the terminal, restarts after a failure, and goes on from
its checkpoint. Each has one supervisor; there is no other daemon.

```
pipectl sql "CREATE PIPE a2b
    WITH SOURCE ('url'='iotdb://plant') WITH SINK ('node-urls'='cloud:6667')"
pipectl wait a2b && pipectl show
```

The statements, parameters, settings and plugins are in *tspipe-pipes*(5).

# COMMANDS

*sql* [_STATEMENTS_]...
	Run the statements that are given, or those of *--file* or stdin. On a
	terminal it prompts, until *quit*. None runs unless all parse, and the first
	that fails ends the script.

*create* _NAME_, *alter* _NAME_
	CREATE PIPE and ALTER PIPE, with a *--source*, *--processor* or *--sink* for
	each parameter. Other users can see a command line: give a password on stdin,
	in a file of statements, or with the key *password-file*.

*start* _NAME_..., *stop* _NAME_..., *drop* _NAME_...
	When *stop* or *drop* returns, no process of the pipe is left. *start* also
	makes a pipe that waits after a failure try at once.

*show* [_NAME_]...
	State, health, lag, points delivered and what remains, with any error below.

*plugins*
	SHOW PIPEPLUGINS.

*logs* _NAME_
	The pipe's events and its stages' messages: the last 1 to 2 MiB. A dropped
	pipe keeps its log.

*wait* _NAME_...
	Wait until the target has the history and all new rows that the source had
	when *wait* began, or until a snapshot is through. Late rows and deletes are
	found by sweeps, which it does not wait for. It waits out an outage, but ends
	with the status of a permanent fault, with 65 for a snapshot that has rejects,
	and with 1 if the pipe does not run.

*check* [_NAME_]...
	Print each pipe that is failing, lost, stalled for over a minute, or behind
	by more than *--max-lag*, and exit with 1 if there is one. A stopped or
	dropped pipe counts only if it is named, as does a finished snapshot that has
	rejects. Until its history is sent, a pipe's lag is its age.

*explain* _NAME_
	Print the pipeline for a shell, with secrets masked. Stop the pipe before
	running it, since both would use one checkpoint.

*metrics* [_NAME_]...
	Print, in Prometheus's text format and with the label *pipe*, the gauges
	*tspipe_running*, *tspipe_faulty*, *tspipe_caught_up*, *tspipe_lag_seconds*
	and *tspipe_remaining_points*, and the counters *tspipe_points_total*,
	*tspipe_bytes_total*, *tspipe_deletes_total*, *tspipe_rejected_points_total*
	and *tspipe_restarts_total*. What is unknown is left out.

*run* [_NAME_]...
	Stay in the foreground with the supervisors as children, and their logs on
	stderr. One that is killed is replaced. Without names it also runs the pipes
	that are created later; with names it ends when none of them is RUNNING.
	SIGTERM or SIGINT ends the processes and leaves the pipes to the next *run*.

*resume*
	Start the pipes that should be running and have no supervisor, as after a
	reboot. It is safe to run at any time, from cron too.

*supervise* _NAME_
	Be one pipe's supervisor. The other commands start this themselves.

# OPTIONS

@OPTIONS@

# HEALTH

*caught up*
	The target has all but the last few seconds.

*catching up*
	The pipe is starting, or sending its history or a backlog.

*stalled*
	There is no error, but nothing has moved for three seconds more than the poll
	interval and the batch delay: a server hangs or is busy, or the rate limit is
	low. A supervisor that is frozen shows so too.

*failing*
	A stage is retrying, the chain waits for its restart, the target is down, or
	the settings are bad. The message stays until the pipe has made progress.

*lost*
	The pipe should run, but its supervisor is gone, and its stages with it. Its
	state shows as STOPPED until *resume*, *start* or *run*.

*stopped*, *finished*, *dropped*
	As it was told; *finished* is a snapshot that dropped itself.

What *show* says is at most two seconds old. A server target that is down,
frozen or cut off shows within five seconds, even while there is nothing to
send: *pipe-send* asks each node for a sign of life every second, without
logging in.

The lag is the age of the newest state of the source that the target has in
full. Counts run from the pipe's creation, or from when it last started over.

# RESTARTS

While a server is away, the stages keep trying. When a stage ends, the whole
chain starts again, after a wait that doubles until a run has lasted a minute:

[[ *Cause*
:[ *Wait*
|  a stage was killed, a processor failed, an I/O error
:  1 s to 1 min
|  data or a batch was refused, a usage error, a missing input
:  5 s to 5 min
|  a login, a right or a certificate was refused
:  15 min

The last keeps a wrong password from locking the account, and holds even if the
supervisor is replaced. *alter* and *start* end any wait.

A stage that does not end within ten seconds of *stop* is killed, and a
supervisor after fifteen. No confirmed progress is lost by that.

# AS A SERVICE

_pipectl.service_ is *pipectl run* as the user tspipe, whose home is
_/var/lib/tspipe_. Manage its pipes with *sudo -u tspipe pipectl*. The Debian
package makes that user and starts the service. After *make install*, run
*systemd-sysusers* and *systemctl enable --now pipectl*.

# ENVIRONMENT

*PIPECTL_HOME*
	The home folder. Default: _$XDG_STATE_HOME/pipectl_, which is usually
	_~/.local/state/pipectl_. It must be on a local file system.

*IOTDB_PASSWORD* and the other passwords in *tspipe*(7) are neither used nor
passed on: each stage gets the secrets of its own part of the pipe.

# EXIT STATUS

0 for success; 1 from *check*, *wait* and *resume*, as above; 64 for a bad
statement, parameter or setting, or a name that is taken; 65 for a damaged
definition; 66 if there is no such pipe, plugin or file; 74 for an I/O error; 75
for a second *run*.

# EXAMPLES

A one-off copy, in a script:

```
pipectl create copy --source url=iotdb://plant --source mode.snapshot=true \\
    --sink node-urls=cloud:6667 --sink password-file=cloud.secret
pipectl wait copy
```

From cron, each minute, where there is no systemd:

```
pipectl resume && pipectl check --max-lag 300
```

# SEE ALSO

*tspipe-pipes*(5), *tspipe*(7), *pipe-extract*(1), *pipe-send*(1)
