package describe

import "wattle/analysis/wasm"

// Keyword says what a word means that is not an instruction, or returns "".
func Keyword(word string) string { return keywords[word] }

var keywords = map[string]string{
	"module": "Holds the types, functions and other items that are compiled together.",
	"rec":    "Groups types that may refer to each other.",
	"type":   "Defines a type, or uses the signature of one.",
	"import": "Takes an item from the host, by a module name and a name.",
	"export": "Gives an item to the host, under a name.",
	"func":   "A function, a function type, or the heap type of every function.",
	"table":  "A table of references, with its least and greatest size.",
	"memory": "A linear memory, with its least and greatest size in pages.",
	"global": "A global variable.",
	"tag":    "The tag of an exception or a suspension, with the types of its payload.",
	"elem":   "A segment of references, which fills a table or declares functions for ref.func.",
	"data":   "A segment of bytes, which fills a memory or an array.",
	"start":  "Names the function that runs when the module is instantiated.",

	"param":      "Declares parameters. One with a name has a clause to itself.",
	"result":     "Declares results.",
	"local":      "Declares locals. One with a name has a clause to itself.",
	"field":      "Declares fields. One with a name has a clause to itself.",
	"mut":        "Lets a global, a field or an element be written after it is made.",
	"sub":        "Lets a type have subtypes, and names its supertype if it has one.",
	"final":      "Forbids subtypes.",
	"ref":        "A reference to a heap type. It admits null only if it says so.",
	"null":       "Lets the reference be null.",
	"exact":      "Admits that type alone, and none of its subtypes.",
	"shared":     "Lets several threads use it.",
	"tuple":      "Several values as one, which only Binaryen has.",
	"descriptor": "Names the type whose instances describe those of this one.",
	"describes":  "Names the type whose instances those of this one describe.",
	"pagesize":   "Gives the size of a page in bytes.",
	"offset":     "Says where an active segment goes.",
	"offset=":    "Is added to the address that the instruction takes.",
	"align=":     "Promises that the address is a multiple of this. A plain access works even if it is not.",
	"item":       "One element of a segment, or one of a group of imports.",
	"declare":    "Makes a segment that only declares functions for ref.func.",
	"then":       "The arm that runs if the condition is not zero.",
	"do":         "The code whose exceptions the arms after it handle.",
	"on":         "Branches to a label when the continuation suspends with a tag.",

	"catch":         "Handles an exception with a tag, given its payload.",
	"catch_ref":     "Handles an exception with a tag, given its payload and an exnref.",
	"catch_all":     "Handles any exception.",
	"catch_all_ref": "Handles any exception, given an exnref.",

	"i8":   "An 8-bit integer in a field or an element, which is an i32 on the stack.",
	"i16":  "A 16-bit integer in a field or an element, which is an i32 on the stack.",
	"i32":  "A 32-bit integer. Each instruction says whether it is signed.",
	"i64":  "A 64-bit integer. Each instruction says whether it is signed.",
	"f32":  "A 32-bit IEEE 754 float.",
	"f64":  "A 64-bit IEEE 754 float.",
	"v128": "A 128-bit vector. Each instruction says what lanes it has.",

	"any":      "The heap type of every struct, array and i31, and of internalized host values.",
	"eq":       "The heap type of what ref.eq can compare: structs, arrays and i31.",
	"i31":      "The heap type of unboxed 31-bit integers.",
	"struct":   "A type with numbered fields, or the heap type of every struct.",
	"array":    "A type with any number of like elements, or the heap type of every array.",
	"extern":   "The heap type of the host's values.",
	"exn":      "The heap type of caught exceptions.",
	"cont":     "A continuation type, or the heap type of every continuation.",
	"string":   "The heap type of strings.",
	"none":     "The heap type under every struct and array. Only null has it.",
	"nofunc":   "The heap type under every function. Only null has it.",
	"noextern": "The heap type under extern. Only null has it.",
	"noexn":    "The heap type under exn. Only null has it.",
	"nocont":   "The heap type under every continuation. Only null has it.",
}

func init() {
	for _, builtin := range wasm.Builtins {
		if builtin.Shorthand != "" {
			keywords[builtin.Shorthand] = "Short for (ref null " + builtin.Name + ")."
		}
	}
}
