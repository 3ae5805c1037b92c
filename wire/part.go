package wire

// Part is one simple command of a reviewed call, as rules see it. A wrapper and the command that it runs are separate parts,
// so "sudo git push" gives "sudo git push" and "git push". Parts never leave the process that made the review.
type Part struct {
	// Words are the program, as it is spelled, and its arguments, after the shell's expansions. The first part has no words.
	// It holds what the call does outside any command: redirections, assignments, edits, and text that could not be read.
	Words []Word
	// Parent is the index of the part that runs this one, and 0 at the top.
	Parent int
	// InScript says that the command stands in a file which its parent runs, and not in the call's own text.
	InScript bool
	// Opaque says that the program may run some of its arguments, in a way that the review could not follow.
	Opaque bool
	// Unread says that some text could not be read, so that parts may be missing.
	Unread bool
	// Risk is that of this part alone, without the parts that it runs. It is high if the safety net stops the part.
	Risk Risk
	// Dirs are the directories that the part works in, with their links resolved. An empty string stands for an unknown
	// directory.
	Dirs []string
	// Paths are the files that the part names, as they are spelled and where their links lead.
	Paths []Path
}

// Word is a program's name or one of its arguments.
type Word struct {
	Text string
	// Computed says that a part of the word is known only at run time. Text shows that part as "$NAME" or "…".
	Computed bool
}

// Path is a cleaned path, which is absolute if the working directory is known.
type Path struct {
	Name string
	// Tree says that everything below the path is read, changed or moved too.
	Tree bool
}
