package agent

// EnvShells names a folder in which a tool's shell may leave an empty file, with
// its process id for a name. The runner then knows the shell's session, however
// short its life. The variable is set only on macOS, where orphans are lost otherwise.
const EnvShells = "CIURMA_SHELLS"
