package wasm

import (
	"fmt"
	"slices"
	"strings"
)

// Profile is a variation of the rules.
type Profile uint8

// The profiles. Auto follows the syntax in use, and is standard apart from annotated functions.
const (
	Auto Profile = iota
	Standard
	Binaryen
	Poppy
)

// ProfileNames spells the profiles.
var ProfileNames = []string{"auto", "standard", "binaryen", "poppy"}

func (p Profile) String() string { return ProfileNames[p] }

// Lenient reports whether p types code as Binaryen does.
func (p Profile) Lenient() bool { return p >= Binaryen }

// ParseProfile reads the name of a profile.
func ParseProfile(name string) (Profile, error) {
	if n := slices.Index(ProfileNames, name); n >= 0 {
		return Profile(n), nil
	}
	return Auto, fmt.Errorf("unknown profile %q; the profiles are %s", name, strings.Join(ProfileNames, ", "))
}

// Options are what a user asks a module to be checked against.
type Options struct {
	Profile  Profile
	Features Features // the exact set allowed, if Exact
	Exact    bool
}

// Rules are what options come to for one module.
type Rules struct {
	Profile Profile
	Allowed Features
	// Evidence is the syntax that made Auto choose a dialect.
	Evidence Features
	// Proposals are those that the module uses or the user names. No pass brings in any other.
	Proposals Features
}

// For returns the rules for a module that uses the syntax of some features.
func (o Options) For(uses Features) Rules {
	r := Rules{Profile: o.Profile, Proposals: (uses&^ExactTypes | o.Features) & AllFeatures &^ DefaultFeatures}
	binaryenOnly := Tuples | PayloadPops | Strings&^o.Features
	if r.Proposals&CustomDescriptors == 0 {
		binaryenOnly |= InferredTypes
	}
	switch {
	case o.Profile != Auto:
	case uses&StackPops != 0:
		r.Profile, r.Evidence = Poppy, StackPops
	case uses&binaryenOnly != 0:
		r.Profile, r.Evidence = Binaryen, uses&binaryenOnly
	}
	if uses&ExactTypes != 0 && !r.Profile.Lenient() {
		r.Proposals |= CustomDescriptors
	}
	if r.Proposals&CustomDescriptors != 0 {
		r.Proposals |= ExactTypes
	}
	switch {
	case o.Exact:
		r.Allowed = o.Features
	case r.Profile.Lenient():
		r.Allowed = AllFeatures
	default:
		r.Allowed = DefaultFeatures | r.Proposals
	}
	if r.Profile.Lenient() {
		r.Allowed |= Dialects | ExactTypes
	}
	return r
}
