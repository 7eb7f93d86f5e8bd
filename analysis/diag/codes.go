package diag

// Code names a kind of problem. Codes are stable: users filter on them.
type Code string

// Severity is how much a problem matters. The values are those of LSP.
type Severity uint8

// The severities.
const (
	Error Severity = iota + 1
	Warning
	Info
	Hint
)

func (s Severity) String() string { return [...]string{"", "error", "warning", "info", "hint"}[s] }

// The specification calls a module with one of these problems malformed.
const (
	InvalidCharacter   Code = "invalid-character"
	InvalidEncoding    Code = "invalid-encoding"
	InvalidEscape      Code = "invalid-escape"
	UnclosedString     Code = "unclosed-string"
	UnclosedComment    Code = "unclosed-comment"
	UnclosedParen      Code = "unclosed-paren"
	UnexpectedToken    Code = "unexpected-token"
	UnknownInstruction Code = "unknown-instruction"
	LiteralRange       Code = "literal-range"
	LabelMismatch      Code = "label-mismatch"
	UndefinedName      Code = "undefined-name"
	DuplicateName      Code = "duplicate-name"
	SignatureMismatch  Code = "signature-mismatch"
	ImportOrder        Code = "import-order"
	MultipleStarts     Code = "multiple-starts"
)

// The specification calls a module with one of these problems invalid.
const (
	UnknownIndex       Code = "unknown-index"
	TypeMismatch       Code = "type-mismatch"
	MissingOperand     Code = "missing-operand"
	ExtraValue         Code = "extra-value"
	UninitializedLocal Code = "uninitialized-local"
	Immutable          Code = "immutable"
	InvalidSubtype     Code = "invalid-subtype"
	WrongTypeKind      Code = "wrong-type-kind"
	NoDefault          Code = "no-default"
	PackedAccess       Code = "packed-access"
	InvalidAlignment   Code = "invalid-alignment"
	OffsetRange        Code = "offset-range"
	LaneRange          Code = "lane-range"
	InvalidLimits      Code = "invalid-limits"
	DuplicateExport    Code = "duplicate-export"
	NotConstant        Code = "not-constant"
	UndeclaredFunction Code = "undeclared-function"
	InvalidSignature   Code = "invalid-signature"
	InvalidRethrow     Code = "invalid-rethrow"
	FeatureDisabled    Code = "feature-disabled"
)

// These concern the file, not the module's meaning.
const (
	TooLarge        Code = "too-large"
	TooManyProblems Code = "too-many-problems"
)

// Severity returns how much problems with this code matter.
func (c Code) Severity() Severity {
	if c == TooManyProblems {
		return Info
	}
	return Error
}
