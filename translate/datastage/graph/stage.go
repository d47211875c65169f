package graph

// StageType is DataStage's own name for a kind of stage. Types other than those below occur.
type StageType string

// The processing and file stages. Database stages are told by Link.Read and Link.Write instead.
const (
	Transformer      StageType = "CTransformerStage"
	Lookup           StageType = "PxLookup"
	Join             StageType = "PxJoin"
	Merge            StageType = "PxMerge"
	ChangeCapture    StageType = "PxChangeCapture"
	ChangeApply      StageType = "PxChangeApply"
	Difference       StageType = "PxDifference"
	Compare          StageType = "PxCompare"
	SCD              StageType = "PxSCD"
	Checksum         StageType = "PxChecksum"
	KeyGenerator     StageType = "PxSurrogateKeyGeneratorN"
	OldKeyGenerator  StageType = "PxSurrogateKeyGenerator"
	Funnel           StageType = "PxFunnel"
	Filter           StageType = "PxFilter"
	Switch           StageType = "PxSwitch"
	Copy             StageType = "PxCopy"
	Modify           StageType = "PxModify"
	Sort             StageType = "PxSort"
	RemoveDuplicates StageType = "PxRemDup"
	Aggregator       StageType = "PxAggregator"
	RowGenerator     StageType = "PxRowGenerator"
	ColumnGenerator  StageType = "PxColumnGenerator"
	Peek             StageType = "PxPeek"
	Head             StageType = "PxHead"
	Tail             StageType = "PxTail"
	DataSet          StageType = "PxDataSet"
	FileSet          StageType = "PxFileSet"
	LookupFileSet    StageType = "PxLookupFileSet"
	SequentialFile   StageType = "PxSequentialFile"
	ServerFile       StageType = "CSeqFileStage"
	HashedFile       StageType = "CHashedFileStage"
	ServerAggregator StageType = "AGGREGATOR"
	ServerSort       StageType = "sort"
	LinkCollector    StageType = "CLinkCollector"
	InterProcess     StageType = "CInterProcess"
	ContainerStage   StageType = "CContainerStage"
)

// The steps of a sequence.
const (
	JobActivity       StageType = "CJobActivity"
	RoutineActivity   StageType = "CRoutineActivity"
	CommandActivity   StageType = "CExecCommandActivity"
	VariablesActivity StageType = "CUserVarsActivity"
	Sequencer         StageType = "CSequencer"
	NestedCondition   StageType = "CCondition"
	StartLoop         StageType = "CStartLoopActivity"
	EndLoop           StageType = "CEndLoopActivity"
	ExceptionHandler  StageType = "CExceptionHandler"
	Terminator        StageType = "CTerminatorActivity"
)

// Stage is a node of a job, or a step of a sequence.
type Stage struct {
	Name string
	Type StageType
	Pos  Position
	// Properties are kept only for the processing and file types named above: any other
	// stage may hold a login under a name we do not know.
	Properties Properties
	// Unverified says why the reading of this stage rests on an encoding that no real export has shown.
	Unverified []string
	// Sequential says that a stage of a parallel job runs on one node.
	Sequential bool

	// Inputs and Outputs are in link order: left then right, before then after.
	Inputs, Outputs []*Link

	Variables     []Variable // of a Transformer, in evaluation order
	LoopCondition string
	LoopVariables []Variable
	Before, After *Subroutine

	Container *Container // for ContainerStage
	Activity  *Activity  // for every step of a sequence
}

// Variable is a stage or loop variable of a Transformer.
type Variable struct {
	Name       string
	Type       DataType
	Initial    string
	Derivation string
}

// Container is a stage that stands for a graph of its own. Link.InnerTarget and Link.InnerSource
// name the links of the body that the stage's links continue as.
type Container struct {
	Shared    string // name of the shared container, to be found in the project; empty for a local one
	Body      *Job   // of a local container
	Arguments []Argument
}

// Activity is what a step of a sequence does. Commands are left out, since they carry logins.
type Activity struct {
	Job       string     // run by a JobActivity
	Routine   string     // called by a RoutineActivity; its arguments are left out
	Arguments []Argument // the job's parameters, or the variables that a VariablesActivity sets
	MayNotRun bool       // a JobActivity has an action other than the two that run the job, such as to reset it
	AnyInput  bool       // a Sequencer goes on after any one of its inputs, not all
}

// Argument gives a parameter of a job or container its value.
type Argument struct {
	Name     string
	Value    string // a BASIC expression in a sequence, text with #Parameter# references in a container call
	Withheld bool   // the value may be part of a login and was dropped
}
