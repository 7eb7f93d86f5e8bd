package diag

import "fmt"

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
	TooManyMessage       = fmt.Sprintf("only the first %d problems are listed", MaxPerFile)
	TooDeepMessage       = fmt.Sprintf("blocks can nest at most %d deep", MaxNesting)
	TooManyValuesMessage = fmt.Sprintf("a type can have at most %d parameters, and as many results", MaxValues)
	TooManyMovedMessage  = fmt.Sprintf("the code of one item can move at most %d values of wide signatures and structs", MaxMoved)
	TooManyFieldsMessage = fmt.Sprintf("a struct can have at most %d fields", MaxFields)
)
