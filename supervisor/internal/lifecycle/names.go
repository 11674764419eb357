package lifecycle

// These names are for the diagnostic log and for tests.

func (p Phase) String() string {
	return [...]string{
		New: "new", Starting: "starting", Running: "running", Asked: "asked", Stopping: "stopping", Restarting: "restarting",
		Parking: "parking", Recovering: "recovering", Stopped: "stopped", Crashed: "crashed", Parked: "parked", Aborted: "aborted",
	}[p]
}

func (e Event) String() string {
	return [...]string{
		Begin: "begin", Adopt: "adopt", Up: "up", Quit: "quit", Crash: "crash", Ask: "ask", Decline: "decline",
		Force: "force", Restart: "restart", Relaunch: "relaunch", Due: "due", End: "end",
	}[e]
}

func (a Action) String() string {
	return [...]string{
		Nothing: "nothing", Launch: "launch", AskToStop: "ask-to-stop", Terminate: "terminate", Kill: "kill",
		ReportCrash: "report-crash", Release: "release", ClosePane: "close-pane", UndoSpawn: "undo-spawn",
	}[a]
}
