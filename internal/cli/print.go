package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"fineprint.example/fineprint/internal/view/escape"
)

// output writes a command's result: the value under --json, and else the text, which must be inert already.
func output[T any](app *App, value T, text func() string) error {
	if !app.json {
		_, err := io.WriteString(app.Stdout, text())
		return err
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if isTerminal(app.Stdout) {
		encoder.SetIndent("", "  ")
	}
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := app.Stdout.Write(escape.JSON(encoded.Bytes()))
	return err
}

// lines builds a command's text. Everything put in it is made inert.
type lines struct{ buffer bytes.Buffer }

func (l *lines) add(format string, args ...any) { fmt.Fprintf(&l.buffer, format+"\n", args...) }

func (l *lines) String() string { return escape.Plain(l.buffer.String()) }

// line is lines of one.
func line(format string, args ...any) func() string {
	return func() string { return escape.Line(fmt.Sprintf(format, args...)) + "\n" }
}

func isTerminal[Stream any](stream Stream) bool {
	file, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (app *App) color() bool {
	return isTerminal(app.Stdout) && app.Env.Getenv("NO_COLOR") == "" && app.Env.Getenv("TERM") != "dumb"
}

// appendTo adds to the file that a variable of a workflow names, if it is set.
func (app *App) appendTo(variable, text string) error {
	path := app.Env.Getenv(variable)
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	if _, err := file.WriteString(text); err != nil {
		_ = file.Close()
		return err
	}
	return file.Close()
}
