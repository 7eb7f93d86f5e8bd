package lsp

import (
	"cmp"
	"context"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"wattle/analysis/wasm"
	"wattle/optimizer"
)

// Request answers those that are Wattle's own.
func (s *server) Request(ctx context.Context, method string, params any) (any, error) {
	answer := map[string]func(context.Context, protocol.LSPAny) (any, error){
		"wattle/status": s.status, "wattle/gain": s.gain, "wattle/findings": s.findings, "wattle/build": s.build,
	}[method]
	if answer == nil || ctx.Value(filesKey{}) == nil { // only a request has files
		return nil, jsonrpc2.ErrMethodNotFound
	}
	encoded, _ := params.(protocol.LSPAny)
	return answer(ctx, encoded)
}

// moduleStatus is what is in force for a module, and what can be done to it.
type moduleStatus struct {
	Module           int          `json:"module"`
	Profile          string       `json:"profile"`
	ClosedWorld      bool         `json:"closedWorld"`
	TrapsNeverHappen bool         `json:"trapsNeverHappen"`
	Passes           []passStatus `json:"passes"`
}

type passStatus struct {
	Name       string `json:"name"`
	Flag       string `json:"flag"`
	Doc        string `json:"doc"`
	Conversion bool   `json:"conversion"`
}

// status describes the module at a position, or else the nearest before it, or else the first.
func (s *server) status(ctx context.Context, encoded protocol.LSPAny) (any, error) {
	var at protocol.TextDocumentPositionParams
	if err := protocol.Unmarshal(encoded, &at); err != nil {
		return nil, invalidParams(err.Error())
	}
	f := fileOf(ctx, at.TextDocument.URI)
	if f == nil || len(f.Modules) == 0 {
		return nil, nil
	}
	module, _ := f.ModuleAt(s.mapper(f.Doc).offset(at.Position))
	status := moduleStatus{Module: max(module, 0), ClosedWorld: f.Config.ClosedWorld, TrapsNeverHappen: f.Config.TrapsNeverHappen}
	profile := f.Config.For(f.Modules[status.Module].Doc.Uses()).Profile
	status.Profile = cmp.Or(profile, wasm.Standard).String()
	for _, pass := range optimizer.Passes {
		status.Passes = append(status.Passes, passStatus{pass.Name, target{Pass: pass.Name}.flags(), pass.Doc, pass.Kind == optimizer.Conversion})
	}
	return status, nil
}

// build replies with the binary of a target's module, in base 64.
func (s *server) build(ctx context.Context, encoded protocol.LSPAny) (any, error) {
	run, err := s.locate(encoded)
	if err != nil {
		return nil, err
	}
	var data []byte
	outcome, err := run.view.Run(ctx, nil, run.view.assumptions(run.target))
	if err == nil {
		data, err = outcome.Binary(ctx)
	}
	if err != nil {
		return nil, cmp.Or(ctx.Err(), failed(err.Error()))
	}
	return data, nil
}
