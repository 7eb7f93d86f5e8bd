package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"wattle/analysis/config"
	"wattle/analysis/lazy"
)

var capital = lazy.Pattern("[A-Z]")

// settingsIn reads the options among a client's settings, which spell closed-world
// as closedWorld. One that is null or empty is left to wattle.toml.
func settingsIn(prefix string, values map[string]any) (settings []config.Setting) {
	if inner, ok := values["wattle"].(map[string]any); ok {
		values = inner
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		name := prefix + strings.ToLower(capital().ReplaceAllString(key, "-$0"))
		if inner, ok := values[key].(map[string]any); ok {
			settings = append(settings, settingsIn(name+".", inner)...)
		} else if value := config.Spell(values[key]); values[key] != nil && value != "" {
			settings = append(settings, config.Setting{Key: name, Value: value})
		}
	}
	return settings
}

// readSettings reports whether the client sent any. Some send a notification with none.
func (s *server) readSettings(raw protocol.LSPAny) bool {
	var values map[string]any
	if json.Unmarshal(raw, &values) != nil || values == nil {
		return false
	}
	s.settings = settingsIn("", values)
	return true
}

// layers returns the settings for a document: those of its wattle.toml, and then the client's.
func (s *server) layers(name uri.URI) (layers config.Layers, err error) {
	if strings.HasPrefix(string(name), "file:") {
		layers.Below, err = config.Find(filepath.Dir(name.FsPath()))
	}
	for _, setting := range s.settings {
		if mistake := config.Check(setting); mistake != nil && config.IsOption(setting.Key) { // a client has settings of its own too
			err = errors.Join(err, fmt.Errorf("in the editor's settings: %w", mistake))
		}
	}
	layers.Below = append(layers.Below, s.settings...)
	return layers, err
}

func (s *server) Initialized(context.Context, *protocol.InitializedParams) error {
	if s.can.watchFiles {
		go func() { // the reply comes on the loop that is running this
			options, _ := json.Marshal(map[string]any{"watchers": []any{map[string]string{"globPattern": "**/" + config.FileName}}})
			_ = s.client.RegisterCapability(s.lifetime, &protocol.RegistrationParams{Registrations: []protocol.Registration{
				{ID: config.FileName, Method: protocol.MethodWorkspaceDidChangeWatchedFiles, RegisterOptions: options},
			}})
		}()
	}
	return nil
}

func (s *server) DidChangeConfiguration(_ context.Context, params *protocol.DidChangeConfigurationParams) error {
	if s.readSettings(params.Settings) {
		s.reconfigure()
	}
	return nil
}

func (s *server) DidChangeWatchedFiles(context.Context, *protocol.DidChangeWatchedFilesParams) error {
	s.reconfigure()
	return nil
}

// DidSave is when a client that watches no files has wattle.toml read again.
func (s *server) DidSave(context.Context, *protocol.DidSaveTextDocumentParams) error {
	s.reconfigure()
	return nil
}

// reconfigure checks again each document whose settings have changed.
func (s *server) reconfigure() {
	changed := false
	for _, old := range s.openFiles() {
		if layers, err := s.layers(old.uri); !slices.Equal(layers.Below, old.Layers.Below) || err != nil || old.unreadable != nil {
			f := *old
			f.File, f.unreadable, changed = f.WithLayers(layers), err, true
			s.update(f)
		}
	}
	if changed {
		s.refreshHints()
	}
	if changed && s.can.refreshDiagnostics {
		go func() { _ = s.client.DiagnosticRefresh(s.lifetime) }()
	}
}
