package diag

import "strconv"

// The limits on text and binaries alike.
const (
	// MaxPerFile caps the problems that are listed for one file.
	MaxPerFile = 1000
	// MaxNesting is the most blocks that may be open at once. A br_table of the largest size that engines take needs 65,521.
	MaxNesting = 100_000
	// MaxValues bounds the parameters of a type, and its results, as in engines. Each use of the type costs that many steps.
	MaxValues = 1000
	// MaxFields does the same for a struct.
	MaxFields = 10_000
	// MaxMoved bounds those steps in one body, for the types with more than a few values.
	MaxMoved = 10_000_000
)

// These name the limit that has been passed.
var (
	TooManyMessage       = "only the first " + strconv.Itoa(MaxPerFile) + " problems are listed"
	TooDeepMessage       = "blocks can nest at most " + strconv.Itoa(MaxNesting) + " deep"
	TooManyValuesMessage = "a type can have at most " + strconv.Itoa(MaxValues) + " parameters, and as many results"
	TooManyMovedMessage  = "the code of one item can move at most " + strconv.Itoa(MaxMoved) + " values of wide signatures and structs"
	TooManyFieldsMessage = "a struct can have at most " + strconv.Itoa(MaxFields) + " fields"
)
