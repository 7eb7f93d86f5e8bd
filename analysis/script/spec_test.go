package script_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"wattle/analysis/diag"
	"wattle/analysis/snapshot"
	"wattle/internal/suite"
)

type codes = []diag.Code

var (
	stack   = codes{diag.TypeMismatch, diag.MissingOperand, diag.ExtraValue}
	grammar = codes{diag.UnexpectedToken, diag.UnknownInstruction}
	literal = codes{diag.UnexpectedToken, diag.LiteralRange}
	// A name whose string is broken.
	unreadable = codes{diag.UnexpectedToken, diag.UnclosedString, diag.InvalidCharacter}
	bytes      = codes{diag.MalformedBinary}
	// Bytes that mean nothing in Wasm 3.0, but to which a proposal gives a meaning.
	reserved = codes{diag.MalformedBinary, diag.FeatureDisabled}
)

// reasons maps a phrase in a message of the suite to the codes that give that reason. The longest phrase decides.
var reasons = map[string]codes{
	"type mismatch": append(codes{diag.NoDefault, diag.WrongTypeKind}, stack...), "expected ": stack, "array types do not match": stack,
	"not numeric or vector": stack, "label with empty types": stack, "unknown ": {diag.UnknownIndex, diag.UndefinedName, diag.SignatureMismatch},
	"out of bounds": {diag.UnknownIndex}, "immutable": {diag.Immutable}, "packed": {diag.PackedAccess}, "constant expression required": {diag.NotConstant},
	"alignment must not be larger": {diag.InvalidAlignment}, "offset out of range": {diag.OffsetRange}, "invalid lane index": {diag.LaneRange},
	"duplicate export name": {diag.DuplicateExport}, "invalid rethrow label": {diag.InvalidRethrow}, "uninitialized local": {diag.UninitializedLocal},
	"undeclared function": {diag.UndeclaredFunction}, "sub type": {diag.InvalidSubtype}, "super type": {diag.InvalidSubtype},
	"memory size": {diag.InvalidLimits}, "table size": {diag.InvalidLimits}, "size minimum": {diag.InvalidLimits}, "must have maximum": {diag.InvalidLimits},
	"start function": {diag.InvalidSignature}, "invalid result arity": {diag.InvalidSignature}, "tag result type": {diag.InvalidSignature},
	"descri": {diag.InvalidDescriptor}, "outside rec group": {diag.InvalidDescriptor, diag.UnknownIndex},
	"does not match": {diag.InvalidSubtype}, "type 2 does not match": {diag.InvalidSubtype},
	"invalid custom page size": {diag.InvalidLimits, diag.LiteralRange, diag.MalformedBinary},
	"invalid cast":             {diag.InvalidCast}, "non-continuation type": {diag.WrongTypeKind}, "non-function type": {diag.WrongTypeKind},
	"shared ": {diag.NotShared}, "invalid type": {diag.InvalidAtomic, diag.NotShared},

	"unexpected token": append(codes{diag.LiteralRange}, grammar...), "unknown operator": append(codes{diag.OldSpelling}, grammar...),
	"empty ": unreadable, "identifier not allowed": grammar, "expected a u64": grammar, "lane length": grammar, "lane literals": literal,
	"alignment": {diag.LiteralRange}, "constant out of range": {diag.LiteralRange}, "i8 constant out of range": literal, "duplicate ": {diag.DuplicateName},
	"illegal character": {diag.InvalidCharacter}, "import after": {diag.ImportOrder}, "inline function type": {diag.SignatureMismatch},
	"malformed UTF-8": {diag.InvalidEncoding}, "mismatching label": {diag.LabelMismatch}, "multiple start sections": {diag.MultipleStarts},
	"unclosed annotation": {diag.UnclosedParen}, "unclosed string": {diag.UnclosedString},
	" annotation: malformed UTF-8": {diag.InvalidAnnotation}, " annotation": {diag.InvalidAnnotation}, "empty annotation": unreadable,
	" annotation: unexpected token": {diag.InvalidAnnotation},

	"END opcode expected": bytes, "inconsistent lengths": bytes, "section required": bytes, "illegal opcode": bytes, "integer ": bytes,
	"length out of bounds": bytes, "magic header": bytes, "malformed ": reserved, "section size mismatch": bytes, "too many locals": {diag.TooLarge},
	"unexpected content": bytes, "unexpected end": bytes, "unknown binary version": bytes,
}

func codesFor(message string) codes {
	best := ""
	for phrase := range reasons {
		if strings.Contains(message, phrase) && cmp.Or(cmp.Compare(len(phrase), len(best)), cmp.Compare(phrase, best)) > 0 {
			best = phrase
		}
	}
	return reasons[best]
}

func TestSpecSuite(t *testing.T) {
	counts := map[string]int{}
	for s := range suite.Scripts(t) {
		diagnostics, _ := s.Diagnostics(t.Context())
		for _, d := range diagnostics {
			if d.Severity == diag.Error {
				t.Errorf("%s:%d: %s: %s", s.Name, s.Doc.LineOf(d.Start)+1, d.Code, d.Message)
			}
		}
		for n := 0; s.Script != nil && n < len(s.Script.Modules); n++ {
			m := s.Script.Modules[n]
			if counts[cmp.Or(m.Expects(), "valid")+" "+cmp.Or(m.Module.Form, "text")]++; m.Expects() == "" {
				continue
			}
			verdict, _ := s.Script.Check(t.Context(), m)
			errors := slices.DeleteFunc(verdict.Diagnostics, func(d snapshot.Diagnostic) bool { return d.Severity != diag.Error })
			if !slices.ContainsFunc(errors, func(d snapshot.Diagnostic) bool { return slices.Contains(codesFor(m.Message), d.Code) }) {
				t.Errorf("%s: want %q, got %v", s.Place(m), m.Message, errors)
			}
		}
	}
	t.Log(counts)
}
