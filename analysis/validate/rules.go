package validate

import "wattle/analysis/wasm"

// rule sorts the frequent instructions by the method that checks them.
type rule uint8

const (
	otherRule rule = iota
	getRule
	setRule
	teeRule
	constantRule
	unaryRule
	binaryRule
	storageRule
	fixedRule
	openRule
	endRule
	branchRule
	callRule
	globalRule
	fieldRule
	arrayRule
	referenceRule
)

var rules = func() (byOp [len(wasm.OpSet{})]rule) {
	for op := range wasm.Ops {
		if info := op.Info(); info.Fixed {
			byOp[op] = fixedRuleOf(info)
		} else {
			byOp[op] = ruleOf(info)
		}
	}
	return byOp
}()

func fixedRuleOf(info *wasm.Info) rule {
	switch {
	case info.Lanes > 0 || info.Ordered || info.Form == wasm.ShuffleForm || info.A == wasm.TypeSpace || info.Feature == wasm.GC:
	case info.A != wasm.NoSpace:
		return storageRule
	case len(info.Results) == 1 && len(info.Params) <= 2:
		return constantRule + rule(len(info.Params))
	}
	return fixedRule
}

func ruleOf(info *wasm.Info) rule {
	switch op := info.Like; {
	case op == wasm.OpLocalGet:
		return getRule
	case op == wasm.OpLocalSet:
		return setRule
	case op == wasm.OpLocalTee:
		return teeRule
	case op.Opens():
		return openRule
	case op.Closes():
		return endRule
	case info.A == wasm.LabelSpace && info.Form == wasm.IndicesForm:
		return branchRule
	case wasm.OpCall <= op && op <= wasm.OpReturnCallRef:
		return callRule
	case info.A == wasm.GlobalSpace:
		return globalRule
	case info.B == wasm.FieldSpace:
		return fieldRule
	case info.A == wasm.TypeSpace && wasm.OpArrayNew <= op && op <= wasm.OpArraySet:
		return arrayRule
	case wasm.OpRefNull <= op && op <= wasm.OpExternConvertAny:
		return referenceRule
	}
	return otherRule
}

// ruled checks any other instruction that has a typing rule of its own.
func (c *Checker) ruled(in *wasm.Instr, info *wasm.Info) {
	switch info.Like {
	case wasm.OpUnreachable:
	case wasm.OpDrop:
		c.popOne(c.topType("a value"))
	case wasm.OpSelect:
		c.choice(in)
	case wasm.OpElse, wasm.OpCatch, wasm.OpCatchAll:
		c.nextArm(in)
	case wasm.OpBrOnCast, wasm.OpBrOnCastFail, wasm.OpBrOnCastDesc, wasm.OpBrOnCastDescFail:
		c.branchOnCast(in)
	case wasm.OpBrTable:
		c.branchTable(in)
	case wasm.OpReturn:
		c.passTo(&c.frames[0], c.frames[0].results)
	case wasm.OpThrow:
		c.pop(c.payload(in.A)...)
	case wasm.OpTableCopy, wasm.OpMemoryCopy, wasm.OpTableInit:
		c.bulkCopy(in)
	case wasm.OpStructNew, wasm.OpStructNewDefault, wasm.OpStructNewDesc, wasm.OpStructNewDefaultDesc:
		c.newStruct(in)
	case wasm.OpRefGetDesc:
		c.getDescriptor(in)
	case wasm.OpRefCastDesc:
		c.reference(in)
	case wasm.OpContNew, wasm.OpContBind, wasm.OpSuspend, wasm.OpResume, wasm.OpResumeThrow, wasm.OpResumeThrowRef, wasm.OpSwitch:
		c.continuation(in)
	case wasm.OpPop:
		c.payloadPop(in)
	case wasm.OpTupleMake, wasm.OpTupleExtract, wasm.OpTupleDrop:
		c.tuple(in)
	default:
		if info.A == wasm.TableSpace {
			c.tableAccess(in, info)
		} else {
			c.array(in, info)
		}
	}
}
