package diag

// Lint is a row of Lints. It names something that is valid, but likely a mistake or a leftover.
type Lint uint8

// The lints.
const (
	Unused Lint = iota
	UnusedLocal
	UnusedLabel
	NeverRead
	UnreadField
	UnwrittenField
	NeedlessMut
	UnreachableCode
	ShadowedLabel
	Deprecated
	NeedlessTry
	UselessCatch
	ConstantTrap
	ConstantCondition
	TautologicalComparison
	ShiftOverflow
	RedundantOperation
	CastAlwaysFails
	CastAlwaysSucceeds
	ConfusableUnicode
	OmittedIndex
	ImplicitModule
	SeveralModules
)

// Lints describes each lint. One with no default severity is off.
var Lints = [...]struct {
	Code    Code
	Default Severity
	// Unnecessary says that what it marks could go, so that an editor dims it.
	Unnecessary bool
}{
	Unused:                 {"unused", Hint, true},
	UnusedLocal:            {"unused-local", Hint, true},
	UnusedLabel:            {"unused-label", Hint, true},
	NeverRead:              {"never-read", Hint, true},
	UnreadField:            {"unread-field", Hint, true},
	UnwrittenField:         {"unwritten-field", Hint, false},
	NeedlessMut:            {"needless-mut", Hint, true},
	UnreachableCode:        {"unreachable-code", Hint, true},
	ShadowedLabel:          {"shadowed-label", Hint, false},
	Deprecated:             {"deprecated", Warning, false},
	NeedlessTry:            {"needless-try", Hint, true},
	UselessCatch:           {"useless-catch", Warning, true},
	ConstantTrap:           {"constant-trap", Warning, false},
	ConstantCondition:      {"constant-condition", Hint, false},
	TautologicalComparison: {"tautological-comparison", Hint, false},
	ShiftOverflow:          {"shift-overflow", Warning, false},
	RedundantOperation:     {"redundant-operation", Hint, true},
	CastAlwaysFails:        {"cast-always-fails", Hint, false},
	CastAlwaysSucceeds:     {"cast-always-succeeds", Hint, true},
	ConfusableUnicode:      {"confusable-unicode", Warning, false},
	OmittedIndex:           {"omitted-index", 0, false},
	ImplicitModule:         {"implicit-module", 0, false},
	SeveralModules:         {"several-modules", 0, false},
}

// Code returns the name by which users know the lint.
func (l Lint) Code() Code { return Lints[l].Code }

// Unnecessary reports whether c is the code of a lint that marks what could go.
func (c Code) Unnecessary() bool {
	for _, lint := range Lints {
		if lint.Code == c {
			return lint.Unnecessary
		}
	}
	return false
}
