package wasm

// The instructions that have a typing rule of their own.
const (
	OpUnreachable Op = iota
	OpBlock
	OpLoop
	OpIf
	OpTryTable
	OpTry
	OpElse
	OpCatch
	OpCatchAll
	OpEnd
	OpDelegate
	OpRethrow
	OpThrow
	OpBr
	OpBrIf
	OpBrTable
	OpBrOnNull
	OpBrOnNonNull
	OpBrOnCast
	OpBrOnCastFail
	OpReturn
	OpCall
	OpCallIndirect
	OpCallRef
	OpReturnCall
	OpReturnCallIndirect
	OpReturnCallRef
	OpDrop
	OpSelect
	OpLocalGet
	OpLocalSet
	OpLocalTee
	OpGlobalGet
	OpGlobalSet
	OpTableGet
	OpTableSet
	OpTableGrow
	OpTableFill
	OpTableCopy
	OpTableInit
	OpMemoryCopy
	OpRefNull
	OpRefIsNull
	OpRefFunc
	OpRefAsNonNull
	OpRefTest
	OpRefCast
	OpAnyConvertExtern
	OpExternConvertAny
	OpStructNew
	OpStructNewDefault
	OpStructGet
	OpStructGetS
	OpStructGetU
	OpStructSet
	OpArrayNew
	OpArrayNewDefault
	OpArrayNewFixed
	OpArrayNewData
	OpArrayNewElem
	OpArrayGet
	OpArrayGetS
	OpArrayGetU
	OpArraySet
	OpArrayFill
	OpArrayCopy
	OpArrayInitData
	OpArrayInitElem
	OpStructNewDesc
	OpStructNewDefaultDesc
	OpRefGetDesc
	OpRefCastDesc
	OpBrOnCastDesc
	OpBrOnCastDescFail
	OpContNew
	OpContBind
	OpSuspend
	OpResume
	OpResumeThrow
	OpResumeThrowRef
	OpSwitch
	OpGlobalUpdate
	OpGlobalExchange
	OpGlobalCompareExchange
	OpTableExchange
	OpTableCompareExchange
	OpStructUpdate
	OpStructExchange
	OpStructCompareExchange
	OpArrayUpdate
	OpArrayExchange
	OpArrayCompareExchange
	OpStructWait
	OpPop
	OpTupleMake
	OpTupleExtract
	OpTupleDrop
)

// NoCode is the opcode of an instruction that only the text format has.
const NoCode = 0xFF

var ruledRows = [...]row{
	OpUnreachable:           {"unreachable", 0x00, plain, "t* -> t*", Traps | Diverges, 0, "Traps."},
	OpBlock:                 {"block", 0x02, block, "t* -> t*", 0, 0, "Opens a block; a branch to it goes to its end."},
	OpLoop:                  {"loop", 0x03, block, "t* -> t*", 0, 0, "Opens a block; a branch to it goes back to its start."},
	OpIf:                    {"if", 0x04, block, "t* i32 -> t*", Branches, 0, "Runs its first arm if the condition is not zero, and otherwise its second."},
	OpElse:                  {"else", 0x05, plain, "t* -> t*", 0, 0, "Starts the second arm of an if."},
	OpEnd:                   {"end", 0x0B, plain, "t* -> t*", 0, 0, "Closes a block."},
	OpTryTable:              {"try_table", 0x1F, form(TryTableForm), "t* -> t*", Branches, Exceptions, "Opens a block whose exceptions branch to the labels in its clauses."},
	OpTry:                   {"try", 0x06, block, "t* -> t*", 0, LegacyExceptions, "Opens a block whose exceptions go to its catch arms."},
	OpCatch:                 {"catch", 0x07, one(TagSpace), "-> t*", 0, LegacyExceptions, "Starts the arm that handles one tag, with the payload on the stack."},
	OpCatchAll:              {"catch_all", 0x19, plain, "->", 0, LegacyExceptions, "Starts the arm that handles every other exception."},
	OpDelegate:              {"delegate", 0x18, one(LabelSpace), "t* -> t*", 0, LegacyExceptions, "Closes a try, and hands its exceptions to an outer block."},
	OpRethrow:               {"rethrow", 0x09, one(LabelSpace), "t* -> t*", Throws | Diverges, LegacyExceptions, "Throws again what an enclosing catch caught."},
	OpThrow:                 {"throw", 0x08, one(TagSpace), "t* -> t*", Throws | Diverges, 0, "Throws an exception with a tag and its payload."},
	OpBr:                    {"br", 0x0C, one(LabelSpace), "t* -> t*", Branches | Diverges, 0, "Branches to a label."},
	OpBrIf:                  {"br_if", 0x0D, one(LabelSpace), "t* i32 -> t*", Branches, 0, "Branches if the condition is not zero."},
	OpBrTable:               {"br_table", 0x0E, form(LabelsForm), "t* i32 -> t*", Branches | Diverges, 0, "Branches to the label that the operand selects, or to the last one."},
	OpBrOnNull:              {"br_on_null", 0xD5, one(LabelSpace), "t* (ref null ht) -> t* (ref ht)", Branches, FunctionReferences, "Branches if the reference is null."},
	OpBrOnNonNull:           {"br_on_non_null", 0xD6, one(LabelSpace), "t* (ref null ht) -> t*", Branches, FunctionReferences, "Branches with the reference unless it is null."},
	OpBrOnCast:              {"br_on_cast", 0xFB_0018, branchCast, "t* rt -> t* rt", Branches, GC, "Branches with the reference if it has the target type."},
	OpBrOnCastFail:          {"br_on_cast_fail", 0xFB_0019, branchCast, "t* rt -> t* rt", Branches, GC, "Branches with the reference unless it has the target type."},
	OpReturn:                {"return", 0x0F, plain, "t* -> t*", Branches | Diverges, 0, "Leaves the function with its results."},
	OpCall:                  {"call", 0x10, one(FuncSpace), "t* -> t*", calls, 0, "Calls a function."},
	OpCallIndirect:          {"call_indirect", 0x11, Immediates{Form: IndirectForm, A: TypeSpace, B: TableSpace}, "t* addr -> t*", calls, 0, "Calls a function in a table, after checking its type."},
	OpCallRef:               {"call_ref", 0x14, one(TypeSpace), "t* (ref null $t) -> t*", calls, FunctionReferences, "Calls a function reference."},
	OpReturnCall:            {"return_call", 0x12, one(FuncSpace), "t* -> t*", calls | Branches | Diverges, TailCall, "Replaces this call with a call to a function."},
	OpReturnCallIndirect:    {"return_call_indirect", 0x13, Immediates{Form: IndirectForm, A: TypeSpace, B: TableSpace}, "t* addr -> t*", calls | Branches | Diverges, TailCall, "Replaces this call with a call to a function in a table."},
	OpReturnCallRef:         {"return_call_ref", 0x15, one(TypeSpace), "t* (ref null $t) -> t*", calls | Branches | Diverges, TailCall | FunctionReferences, "Replaces this call with a call to a function reference."},
	OpDrop:                  {"drop", 0x1A, plain, "t ->", 0, 0, "Discards a value."},
	OpSelect:                {"select", 0x1B, form(SelectForm), "t t i32 -> t", 0, 0, "Gives the first value if the condition is not zero, and otherwise the second."},
	OpLocalGet:              {"local.get", 0x20, one(LocalSpace), "-> t", Reads, 0, "Reads a local."},
	OpLocalSet:              {"local.set", 0x21, one(LocalSpace), "t ->", Writes, 0, "Writes a local."},
	OpLocalTee:              {"local.tee", 0x22, one(LocalSpace), "t -> t", Writes, 0, "Writes a local and keeps the value."},
	OpGlobalGet:             {"global.get", 0x23, one(GlobalSpace), "-> t", Reads | Constant, 0, "Reads a global."},
	OpGlobalSet:             {"global.set", 0x24, one(GlobalSpace), "t ->", Writes, 0, "Writes a mutable global."},
	OpTableGet:              {"table.get", 0x25, one(TableSpace), "addr -> rt", Traps | Reads, ReferenceTypes, "Reads an element of a table."},
	OpTableSet:              {"table.set", 0x26, one(TableSpace), "addr rt ->", Traps | Writes, ReferenceTypes, "Writes an element of a table."},
	OpTableGrow:             {"table.grow", 0xFC_000F, one(TableSpace), "rt addr -> addr", Reads | Writes, ReferenceTypes, "Adds elements to a table, and gives its old size or -1."},
	OpTableFill:             {"table.fill", 0xFC_0011, one(TableSpace), "addr rt addr ->", Traps | Writes, ReferenceTypes, "Sets a range of a table to one value."},
	OpTableCopy:             {"table.copy", 0xFC_000E, two(TableSpace, TableSpace), "addr addr addr ->", Traps | Reads | Writes, BulkMemory, "Copies a range to the first table from the second."},
	OpTableInit:             {"table.init", 0xFC_000C, two(ElemSpace, TableSpace), "addr i32 i32 ->", Traps | Reads | Writes, BulkMemory, "Copies a range of an element segment into a table."},
	OpMemoryCopy:            {"memory.copy", 0xFC_000A, two(MemorySpace, MemorySpace), "addr addr addr ->", Traps | Reads | Writes, BulkMemory, "Copies bytes to the first memory from the second."},
	OpRefNull:               {"ref.null", 0xD0, form(HeapForm), "-> (ref null ht)", Constant, ReferenceTypes, "Gives a null reference."},
	OpRefIsNull:             {"ref.is_null", 0xD1, plain, "(ref null ht) -> i32", 0, ReferenceTypes, "Tests whether a reference is null."},
	OpRefFunc:               {"ref.func", 0xD2, one(FuncSpace), "-> (ref $t)", Constant, ReferenceTypes, "Gives a reference to a function."},
	OpRefAsNonNull:          {"ref.as_non_null", 0xD4, plain, "(ref null ht) -> (ref ht)", Traps, FunctionReferences, "Traps if a reference is null."},
	OpRefTest:               {"ref.test", 0xFB_0014, form(RefForm), "rt -> i32", 0, GC, "Tests whether a reference has a type."},
	OpRefCast:               {"ref.cast", 0xFB_0016, form(RefForm), "rt -> rt", Traps, GC, "Traps unless a reference has a type."},
	OpAnyConvertExtern:      {"any.convert_extern", 0xFB_001A, plain, "externref -> anyref", Constant, GC, "Turns a host reference into an internal one."},
	OpExternConvertAny:      {"extern.convert_any", 0xFB_001B, plain, "anyref -> externref", Constant, GC, "Turns an internal reference into a host one."},
	OpStructNew:             {"struct.new", 0xFB_0000, one(TypeSpace), "t* -> (ref $t)", Constant, GC, "Allocates a struct from a value for each field."},
	OpStructNewDefault:      {"struct.new_default", 0xFB_0001, one(TypeSpace), "-> (ref $t)", Constant, GC, "Allocates a struct of zeros and nulls."},
	OpStructGet:             {"struct.get", 0xFB_0002, member, "(ref null $t) -> t", Traps | Reads, GC, "Reads a field."},
	OpStructGetS:            {"struct.get_s", 0xFB_0003, member, "(ref null $t) -> i32", Traps | Reads, GC, "Reads a packed field as signed."},
	OpStructGetU:            {"struct.get_u", 0xFB_0004, member, "(ref null $t) -> i32", Traps | Reads, GC, "Reads a packed field as unsigned."},
	OpStructSet:             {"struct.set", 0xFB_0005, member, "(ref null $t) t ->", Traps | Writes, GC, "Writes a mutable field."},
	OpArrayNew:              {"array.new", 0xFB_0006, one(TypeSpace), "t i32 -> (ref $t)", Constant, GC, "Allocates an array filled with one value."},
	OpArrayNewDefault:       {"array.new_default", 0xFB_0007, one(TypeSpace), "i32 -> (ref $t)", Constant, GC, "Allocates an array of zeros or nulls."},
	OpArrayNewFixed:         {"array.new_fixed", 0xFB_0008, Immediates{Form: CountForm, A: TypeSpace}, "t* -> (ref $t)", Constant, GC, "Allocates an array from a value for each element."},
	OpArrayNewData:          {"array.new_data", 0xFB_0009, two(TypeSpace, DataSpace), "i32 i32 -> (ref $t)", Traps | Reads, GC, "Allocates an array from a range of a data segment."},
	OpArrayNewElem:          {"array.new_elem", 0xFB_000A, two(TypeSpace, ElemSpace), "i32 i32 -> (ref $t)", Traps | Reads, GC, "Allocates an array from a range of an element segment."},
	OpArrayGet:              {"array.get", 0xFB_000B, one(TypeSpace), "(ref null $t) i32 -> t", Traps | Reads, GC, "Reads an element."},
	OpArrayGetS:             {"array.get_s", 0xFB_000C, one(TypeSpace), "(ref null $t) i32 -> i32", Traps | Reads, GC, "Reads a packed element as signed."},
	OpArrayGetU:             {"array.get_u", 0xFB_000D, one(TypeSpace), "(ref null $t) i32 -> i32", Traps | Reads, GC, "Reads a packed element as unsigned."},
	OpArraySet:              {"array.set", 0xFB_000E, one(TypeSpace), "(ref null $t) i32 t ->", Traps | Writes, GC, "Writes an element."},
	OpArrayFill:             {"array.fill", 0xFB_0010, one(TypeSpace), "(ref null $t) i32 t i32 ->", Traps | Writes, GC, "Sets a range of an array to one value."},
	OpArrayCopy:             {"array.copy", 0xFB_0011, two(TypeSpace, TypeSpace), "(ref null $t) i32 (ref null $u) i32 i32 ->", Traps | Reads | Writes, GC, "Copies a range to the first array from the second."},
	OpArrayInitData:         {"array.init_data", 0xFB_0012, two(TypeSpace, DataSpace), "(ref null $t) i32 i32 i32 ->", Traps | Reads | Writes, GC, "Copies a range of a data segment into an array."},
	OpArrayInitElem:         {"array.init_elem", 0xFB_0013, two(TypeSpace, ElemSpace), "(ref null $t) i32 i32 i32 ->", Traps | Reads | Writes, GC, "Copies a range of an element segment into an array."},
	OpStructNewDesc:         {"struct.new_desc", 0xFB_0020, one(TypeSpace), "t* (ref null (exact $d)) -> (ref (exact $t))", Traps | Constant, CustomDescriptors, "Allocates a struct from a value for each field, and its descriptor."},
	OpStructNewDefaultDesc:  {"struct.new_default_desc", 0xFB_0021, one(TypeSpace), "(ref null (exact $d)) -> (ref (exact $t))", Traps | Constant, CustomDescriptors, "Allocates a struct of zeros and nulls, with a descriptor."},
	OpRefGetDesc:            {"ref.get_desc", 0xFB_0022, one(TypeSpace), "(ref null $t) -> (ref $d)", Traps, CustomDescriptors, "Gives a struct's descriptor."},
	OpRefCastDesc:           {"ref.cast_desc_eq", 0xFB_0023, form(RefForm), "rt (ref null $d) -> rt", Traps, CustomDescriptors, "Traps unless a reference has this very descriptor."},
	OpBrOnCastDesc:          {"br_on_cast_desc_eq", 0xFB_0025, branchCast, "t* rt (ref null $d) -> t* rt", Traps | Branches, CustomDescriptors, "Branches with the reference if it has this very descriptor."},
	OpBrOnCastDescFail:      {"br_on_cast_desc_eq_fail", 0xFB_0026, branchCast, "t* rt (ref null $d) -> t* rt", Traps | Branches, CustomDescriptors, "Branches with the reference unless it has this very descriptor."},
	OpContNew:               {"cont.new", 0xE0, one(TypeSpace), "(ref null $f) -> (ref $t)", Traps, StackSwitching, "Makes a continuation that will call a function."},
	OpContBind:              {"cont.bind", 0xE1, two(TypeSpace, TypeSpace), "t* (ref null $t) -> (ref $u)", Traps | Reads | Writes, StackSwitching, "Gives a continuation its first arguments."},
	OpSuspend:               {"suspend", 0xE2, one(TagSpace), "t* -> t*", calls, StackSwitching, "Hands control to the nearest handler of a tag."},
	OpResume:                {"resume", 0xE3, resume, "t* (ref null $t) -> t*", calls | Branches, StackSwitching, "Runs a continuation, with handlers for where it suspends."},
	OpResumeThrow:           {"resume_throw", 0xE4, resume, "t* (ref null $t) -> t*", calls | Branches, StackSwitching, "Throws an exception inside a continuation."},
	OpResumeThrowRef:        {"resume_throw_ref", 0xE5, resume, "exnref (ref null $t) -> t*", calls | Branches, StackSwitching, "Throws a caught exception inside a continuation."},
	OpSwitch:                {"switch", 0xE6, two(TypeSpace, TagSpace), "t* (ref null $t) -> t*", calls, StackSwitching, "Suspends, and runs another continuation in this one's place."},
	OpGlobalUpdate:          {"global.atomic.rmw.add", 0xFE_0051, ordered(one(GlobalSpace)), "t -> t", Reads | Writes, SharedEverything, "Adds to a global atomically, and gives its old value."},
	OpGlobalExchange:        {"global.atomic.rmw.xchg", 0xFE_0056, ordered(one(GlobalSpace)), "t -> t", Reads | Writes, SharedEverything, "Replaces a global atomically, and gives its old value."},
	OpGlobalCompareExchange: {"global.atomic.rmw.cmpxchg", 0xFE_0057, ordered(one(GlobalSpace)), "t t -> t", Reads | Writes, SharedEverything, "Replaces a global atomically if it has the expected value, and gives its old value."},
	OpTableExchange:         {"table.atomic.rmw.xchg", 0xFE_005A, ordered(one(TableSpace)), "addr t -> t", Traps | Reads | Writes, SharedEverything, "Replaces an element of a table atomically, and gives its old value."},
	OpTableCompareExchange:  {"table.atomic.rmw.cmpxchg", 0xFE_005B, ordered(one(TableSpace)), "addr t t -> t", Traps | Reads | Writes, SharedEverything, "Replaces an element of a table atomically if it has the expected value, and gives its old value."},
	OpStructUpdate:          {"struct.atomic.rmw.add", 0xFE_0060, ordered(member), "(ref null $t) t -> t", Traps | Reads | Writes, SharedEverything, "Adds to a field atomically, and gives its old value."},
	OpStructExchange:        {"struct.atomic.rmw.xchg", 0xFE_0065, ordered(member), "(ref null $t) t -> t", Traps | Reads | Writes, SharedEverything, "Replaces a field atomically, and gives its old value."},
	OpStructCompareExchange: {"struct.atomic.rmw.cmpxchg", 0xFE_0066, ordered(member), "(ref null $t) t t -> t", Traps | Reads | Writes, SharedEverything, "Replaces a field atomically if it has the expected value, and gives its old value."},
	OpArrayUpdate:           {"array.atomic.rmw.add", 0xFE_006B, ordered(one(TypeSpace)), "(ref null $t) i32 t -> t", Traps | Reads | Writes, SharedEverything, "Adds to an element atomically, and gives its old value."},
	OpArrayExchange:         {"array.atomic.rmw.xchg", 0xFE_0070, ordered(one(TypeSpace)), "(ref null $t) i32 t -> t", Traps | Reads | Writes, SharedEverything, "Replaces an element atomically, and gives its old value."},
	OpArrayCompareExchange:  {"array.atomic.rmw.cmpxchg", 0xFE_0071, ordered(one(TypeSpace)), "(ref null $t) i32 t t -> t", Traps | Reads | Writes, SharedEverything, "Replaces an element atomically if it has the expected value, and gives its old value."},
	OpStructWait:            {"struct.wait", 0xFE_0005, member, "(ref null $t) (ref null (shared waitqueue)) t i64 -> i32", Traps | Reads | Writes, SharedEverything, "Waits on a queue while a field holds a value, up to a timeout."},
	OpPop:                   {"pop", NoCode, form(PopForm), "t -> t", 0, 0, "Stands for a value that is on the stack already: a catch's payload, or any operand in Poppy."},
	OpTupleMake:             {"tuple.make", NoCode, form(TupleForm), "t* -> t*", Constant, Tuples, "Groups values into a tuple."},
	OpTupleExtract:          {"tuple.extract", NoCode, form(TupleForm), "t* -> t", 0, Tuples, "Keeps one value of a tuple."},
	OpTupleDrop:             {"tuple.drop", NoCode, form(TupleForm), "t* ->", 0, Tuples, "Discards a tuple."},
}
