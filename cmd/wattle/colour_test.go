package main

import "testing"

func TestPaint(t *testing.T) {
	for _, c := range []struct {
		palette
		text, want string
	}{
		{diffColours, " a - b\n-c\n+d\n", " a - b\n\x1b[31m-c\x1b[m\n\x1b[32m+d\x1b[m\n"},
		{reportColours, "a:1:2: error[x]: y\n    1 | ;; a: note: b\n      |  ^^\n", "a:1:2: \x1b[1;31merror[x]\x1b[m: y\n    1 | ;; a: note: b\n      |  \x1b[1;35m^^\x1b[m\n"},
	} {
		if got := string(c.paint([]byte(c.text))); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
