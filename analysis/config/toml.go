package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"

	"wattle/analysis/source"
)

// FileName is that of the file which sets options for a folder and those below it.
const FileName = "wattle.toml"

// Find returns the settings of the nearest wattle.toml in a folder or above it.
func Find(folder string) ([]Setting, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	for ; ; folder = filepath.Dir(folder) {
		path := filepath.Join(folder, FileName)
		switch data, err := os.ReadFile(path); {
		case err == nil:
			settings, err := parse(data)
			if mistake, ok := errors.AsType[toml.ParseError](err); ok {
				return nil, fmt.Errorf("%s:%d: %s", path, mistake.Position.Line, mistake.Message)
			} else if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			return settings, nil
		case !errors.Is(err, fs.ErrNotExist):
			return nil, err
		case folder == filepath.Dir(folder):
			return nil, nil
		}
	}
}

func parse(data []byte) (settings []Setting, err error) {
	text, _, err := source.Decode(data)
	if err != nil {
		return nil, err
	}
	var root toml.Primitive
	meta, err := toml.Decode(text, &root)
	if err != nil {
		return nil, err
	}
	for _, key := range meta.Keys() {
		if meta.Type(key...) == "Hash" {
			continue
		}
		value := root
		for _, part := range key {
			var table map[string]toml.Primitive
			if err := meta.PrimitiveDecode(value, &table); err != nil {
				return nil, err
			}
			value = table[part]
		}
		read := tomlSetting{Key: strings.Join(key, ".")}
		if err := meta.PrimitiveDecode(value, &read); err != nil {
			return nil, err
		}
		settings = append(settings, Setting(read))
	}
	return settings, nil
}

// tomlSetting checks itself as it is decoded, so that the library gives a mistake its line.
type tomlSetting Setting

func (s *tomlSetting) UnmarshalTOML(value any) error {
	s.Value = Spell(value)
	return Check(Setting(*s))
}

// Spell writes a value from TOML or JSON as a setting has it.
func Spell(value any) string {
	list, isList := value.([]any)
	if !isList {
		return fmt.Sprint(value)
	}
	entries := make([]string, len(list))
	for n, entry := range list {
		entries[n] = fmt.Sprint(entry)
	}
	return strings.Join(entries, ",")
}
