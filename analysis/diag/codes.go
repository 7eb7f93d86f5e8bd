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
	OldSpelling        Code = "old-spelling"
	InvalidAnnotation  Code = "invalid-annotation"
	MalformedBinary    Code = "malformed-binary"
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
	InvalidDescriptor  Code = "invalid-descriptor"
	NotShared          Code = "not-shared"
	InvalidAtomic      Code = "invalid-atomic"
	InvalidCast        Code = "invalid-cast"
)

// These concern the dialects.
const (
	Dialect            Code = "dialect"
	Lenient            Code = "lenient"
	BinaryenCannotRead Code = "binaryen-cannot-read"
	MisplacedPop       Code = "misplaced-pop"
	PoppyOperand       Code = "poppy-operand"
	PoppySignature     Code = "poppy-signature"
)

// These concern valid modules that may not run everywhere.
const (
	JSLimit         Code = "js-limit"
	DescriptorShape Code = "descriptor-shape"
)

// These concern the commands of a script.
const (
	AssertionFails Code = "assertion-fails"
	UnknownExport  Code = "unknown-export"
)

// These concern the file, not the module's meaning.
const (
	InvalidOption   Code = "invalid-option"
	TooLarge        Code = "too-large"
	TooManyProblems Code = "too-many-problems"
)

// Severity returns how much problems with this code matter.
func (c Code) Severity() Severity {
	switch c {
	case TooManyProblems, Dialect:
		return Info
	case Lenient, BinaryenCannotRead, JSLimit, DescriptorShape:
		return Warning
	}
	return Error
}

// Malformed reports whether the specification calls a module with this problem malformed.
func (c Code) Malformed() bool {
	switch c {
	case InvalidCharacter, InvalidEncoding, InvalidEscape, UnclosedString, UnclosedComment, UnclosedParen, UnexpectedToken,
		UnknownInstruction, LiteralRange, LabelMismatch, UndefinedName, DuplicateName, SignatureMismatch, ImportOrder,
		MultipleStarts, OldSpelling, InvalidAnnotation, MalformedBinary:
		return true
	}
	return false
}
