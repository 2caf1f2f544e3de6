package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"fineprint.example/fineprint/internal/source"
)

// declaration is the file of one service in an Open Terms Archive collection.
type declaration struct {
	Name      string                     `json:"name"`
	Terms     map[string]json.RawMessage `json:"terms"`
	Documents map[string]json.RawMessage `json:"documents"` // the older name of terms
}

// document says how to get one type of terms, or one of the pages that are combined into them.
type document struct {
	Fetch   string                `json:"fetch"`
	Select  oneOrMany[selection]  `json:"select"`
	Remove  oneOrMany[selection]  `json:"remove"`
	Filter  oneOrMany[filterName] `json:"filter"`
	Scripts *bool                 `json:"executeClientScripts"`
	Combine []document            `json:"combine"`
	others  []string              // the keys that we do not know
}

func (d *document) UnmarshalJSON(data []byte) error {
	type plain document
	var keys map[string]json.RawMessage
	if err := errors.Join(json.Unmarshal(data, (*plain)(d)), json.Unmarshal(data, &keys)); err != nil {
		return err
	}
	d.others = slices.DeleteFunc(slices.Sorted(maps.Keys(keys)), func(key string) bool {
		return slices.Contains([]string{"fetch", "select", "remove", "filter", "executeclientscripts", "combine"}, strings.ToLower(key))
	})
	return nil
}

type oneOrMany[T any] []T

func (list *oneOrMany[T]) UnmarshalJSON(data []byte) error {
	if data[0] != '[' && string(data) != "null" {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]T)(list))
}

// selection is a CSS selector, or the range between two.
type selection struct{ css, start, end string }

func (s *selection) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &s.css)
	}
	var bounds struct{ StartBefore, StartAfter, EndBefore, EndAfter string }
	err := json.Unmarshal(data, &bounds)
	s.start, s.end = cmp.Or(bounds.StartBefore, bounds.StartAfter), cmp.Or(bounds.EndBefore, bounds.EndAfter)
	return err
}

func (s selection) isRange() bool { return s.start != "" || s.end != "" }

// filterName names a JavaScript function, which is given bare or as the key of its parameters.
type filterName string

func (f *filterName) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(f))
	}
	var call map[string]json.RawMessage
	err := json.Unmarshal(data, &call)
	*f = filterName(strings.Join(slices.Sorted(maps.Keys(call)), ", "))
	return err
}

// companion explains the other files of a declarations folder, so that the whole folder can be given.
func companion(name string) string {
	switch {
	case strings.HasSuffix(name, ".history.json") || strings.HasSuffix(name, ".history.js"):
		return "The file holds past declarations, and only the present ones are imported."
	case strings.HasSuffix(name, ".filters.js"):
		return "The file holds filters in JavaScript, which are not run; each source that used one names it."
	}
	return ""
}

func (c *collector) readDeclaration(text string) error {
	c.Format = FormatDeclarations
	var service declaration
	err := json.Unmarshal([]byte(text), &service)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: this is not JSON: %w", 1+strings.Count(text[:syntax.Offset], "\n"), err)
	}
	types := map[string]json.RawMessage{}
	maps.Copy(types, service.Documents)
	maps.Copy(types, service.Terms)
	if err != nil || service.Name == "" || service.Terms == nil && service.Documents == nil {
		return errors.New(`this JSON is not an Open Terms Archive declaration, which has a "name" and "terms" or "documents"`)
	}
	if len(types) == 0 {
		c.skip("The service "+shown(service.Name), "declares no terms")
	}
	for _, name := range slices.Sorted(maps.Keys(types)) {
		where := "The terms " + shown(name)
		var terms document
		if err := json.Unmarshal(types[name], &terms); err != nil {
			c.skip(where, "a key has a value of the wrong type")
		} else if len(terms.Combine) == 0 {
			c.readDocument(where, terms, source.MakeID(service.Name, name), service.Name+": "+name)
		}
		for i, part := range terms.Combine {
			page := path.Base(source.DefaultID(cmp.Or(part.Fetch, terms.Fetch)))
			c.readDocument(fmt.Sprintf("%s, page %d", where, i+1), part.under(terms), source.MakeID(service.Name, name, page),
				fmt.Sprintf("%s: %s (%d of %d)", service.Name, name, i+1, len(terms.Combine)))
		}
	}
	return nil
}

// under fills in the keys that a combined page leaves to its terms.
func (d document) under(terms document) document {
	d.Fetch, d.Scripts = cmp.Or(d.Fetch, terms.Fetch), cmp.Or(d.Scripts, terms.Scripts)
	if d.Select == nil {
		d.Select = terms.Select
	}
	if d.Remove == nil {
		d.Remove = terms.Remove
	}
	if d.Filter == nil {
		d.Filter = terms.Filter
	}
	d.others = append(d.others, terms.others...)
	return d
}

func (c *collector) readDocument(where string, d document, id, name string) {
	e := c.begin(where, d.Fetch)
	if e == nil {
		return
	}
	e.ID, e.Draft.Name, e.Draft.Render = id, name, d.Scripts != nil && *d.Scripts
	var selectors []string
	for _, s := range d.Select {
		if s.css != "" {
			selectors = append(selectors, s.css)
		}
	}
	if i := slices.IndexFunc(d.Select, selection.isRange); i >= 0 {
		e.widen(strings.Join(selectors, " "), "The selection with the range from %s to %s is not carried over (from and until can mark it by its words)",
			shown(d.Select[i].start), shown(d.Select[i].end))
	} else {
		e.selectOnly("The selection", selectors)
	}
	for _, s := range d.Remove {
		if s.isRange() {
			e.drop("The removal of the range from %s to %s is not carried over", shown(s.start), shown(s.end))
		} else if s.css != "" {
			e.exclude("A removal", s.css)
		}
	}
	for _, name := range d.Filter {
		e.drop("The filter %s is not carried over: it is JavaScript", shown(string(name)))
	}
	for _, key := range d.others {
		e.drop("The key %s is not carried over", shown(key))
	}
	e.finish()
}
