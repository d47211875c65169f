package graph

// ParameterType is the declared type of a parameter.
type ParameterType int

// The parameter types, with DataStage's own numbers.
const (
	StringParameter    ParameterType = 0
	EncryptedParameter ParameterType = 1
	IntegerParameter   ParameterType = 2
	FloatParameter     ParameterType = 3
	PathParameter      ParameterType = 4
	ListParameter      ParameterType = 5
	DateParameter      ParameterType = 6
	TimeParameter      ParameterType = 7
	SetParameter       ParameterType = 13 // the name is that of a ParameterSet
)

// Parameter is a parameter of a job, container or set. An environment variable's name starts with $.
type Parameter struct {
	Name string
	Type ParameterType
	// Default is empty if there is none, if it lives in the project ($PROJDEF, $ENV), or if it is withheld.
	Default  string
	Withheld bool // the default may be part of a login and was dropped
}

// ParameterSet is a group of parameters that jobs refer to as Set.Member. Its value files are left out.
type ParameterSet struct {
	Name       string
	Pos        Position
	Parameters []Parameter
}
