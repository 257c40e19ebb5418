package backend

// Cloner is a Kernel that can be had again with arguments of its own, none of which is set. A replay sets the
// arguments of any other kernel in each run.
type Cloner interface {
	Clone() (Kernel, error)
}

// Holder is a Queue that the host can hold up.
type Holder interface {
	// Hold makes later commands wait until release is called, which must happen once and may happen beside
	// any other call. The event completes after that and after all earlier commands.
	Hold() (passed Event, release func() error, err error)
}

// Sequencer is a Context that can order a replay on an out-of-order queue more cheaply than barriers do.
type Sequencer interface {
	NewWaves() Waves
}

// Waves puts commands on a queue from Begin to End, with a zero Sync. Once warm it allocates nothing.
type Waves interface {
	Queue
	Begin(Queue)
	// Next makes the commands to come wait for those since Begin.
	Next() error
	// End makes all later commands of the queue wait for them.
	End() error
}

// Recorder is a Context whose driver may be able to keep commands and run them again.
type Recorder interface {
	// Records says what a Recording can hold.
	Records() (launches, copiesAndFills bool)
	// NewRecording starts a recording for the queues that have these options.
	NewRecording(QueueOptions) (Recording, error)
}

// Recording is a list of commands that a driver keeps. They are ordered as they would be on a Queue, and
// what they use stays open until the recording has run for the last time.
type Recording interface {
	// Launch reads the kernel's arguments now. Those of a Cloner it may read at each Run instead.
	Launch(Kernel, Range) error
	Copy(dst, src Span) error
	Fill(dst Span, pattern []byte) error
	Barrier() error
	// Seal ends the list.
	Seal() error
	// Run queues the list before all later commands, and allocates nothing. It queues nothing and returns false
	// if the driver cannot have the list pending twice and an earlier Run has not ended.
	Run(Queue) (bool, error)
	Close() error
}
