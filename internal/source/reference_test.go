package source

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

var update = flag.Bool("update", false, "write the schemas and the tables of docs/keys.md from keys.go")

const (
	reference      = "../../docs/keys.md"
	sourceSchema   = "../../docs/source.schema.json"
	settingsSchema = "../../docs/settings.schema.json"
)

// schema is the part of JSON Schema draft 7, which editors know best, that we use.
type schema struct {
	Dialect      string              `json:"$schema,omitempty"`
	Ref          string              `json:"$ref,omitempty"`
	Title        string              `json:"title,omitempty"`
	Description  string              `json:"description,omitempty"`
	Type         any                 `json:"type,omitempty"`
	Enum         []string            `json:"enum,omitempty"`
	Minimum      int64               `json:"minimum,omitempty"`
	Maximum      int64               `json:"maximum,omitempty"`
	Default      any                 `json:"default,omitempty"`
	Items        *schema             `json:"items,omitempty"`
	Required     []string            `json:"required,omitempty"`
	Dependencies map[string][]string `json:"dependencies,omitempty"`
	Additional   *bool               `json:"additionalProperties,omitempty"`
	Properties   map[string]*schema  `json:"properties,omitempty"`
	Definitions  map[string]*schema  `json:"definitions,omitempty"`
}

func objectOf[T any](keys keyTable[T], required ...string) *schema {
	object := &schema{Type: "object", Required: required, Additional: new(false), Properties: map[string]*schema{}}
	for _, k := range keys {
		property := &schema{Description: k.doc, Type: k.types, Enum: k.choices, Minimum: k.min, Maximum: k.max, Default: k.fallback}
		if len(k.types) == 1 {
			property.Type = k.types[0]
		}
		if slices.Contains(k.types, "array") {
			property.Items = &schema{Type: "string"}
		}
		object.Properties[k.name] = property
	}
	return object
}

func schemas() map[string]*schema {
	claim := objectOf(claimKeys(), "id")
	claim.Dependencies = map[string][]string{"pattern": {"says"}}
	source := objectOf(sourceKeys(), "url")
	source.Title = "A Fineprint source"
	source.Properties[claimTable] = &schema{Description: "What we publish that rests on this source.", Type: "array", Items: claim}

	shared := objectOf(sharedKeys()).Properties
	defaults, rule := objectOf(keyTable[spec]{}), objectOf(ruleKeys(), "match")
	for name := range shared {
		defaults.Properties[name] = &schema{Ref: "#/definitions/" + name}
		rule.Properties[name] = defaults.Properties[name]
	}
	defaults.Description = "Keys for every source."
	settings := objectOf(settingsKeys())
	settings.Title, settings.Definitions = "The settings of a Fineprint archive", shared
	settings.Properties[defaultsTable] = defaults
	settings.Properties[ruleTable] = &schema{Description: "Keys for the sources that match.", Type: "array", Items: rule}
	settings.Properties[credentialTable] = &schema{Description: "Headers that go to one host each.", Type: "array", Items: objectOf(credentialKeys(), "host", "env")}
	return map[string]*schema{sourceSchema: source, settingsSchema: settings}
}

func markdownOf[T any](keys keyTable[T], group string) string {
	text := "| Key | Value | Default | Meaning |\n|---|---|---|---|\n"
	for _, k := range keys {
		fallback := ""
		if s, ok := k.fallback.(string); ok {
			fallback = "`" + quote(s) + "`"
		} else if k.fallback != nil {
			fallback = fmt.Sprintf("`%v`", k.fallback)
		}
		if k.group == group {
			text += fmt.Sprintf("| `%s` | %s | %s | %s |\n", k.name, k.label, fallback, k.doc)
		}
	}
	return text
}

func readText(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func keepTrue(t *testing.T, file, want string) {
	t.Helper()
	if *update {
		write(t, ".", file, want)
	}
	if readText(t, file) != want {
		t.Errorf("%s is out of date: run go test ./internal/source -update", file)
	}
}

func TestSchemasComeFromTheKeys(t *testing.T) {
	for file, s := range schemas() {
		s.Dialect = "http://json-schema.org/draft-07/schema#"
		data, err := json.MarshalIndent(s, "", "  ")
		if err != nil {
			t.Fatal(err)
		}
		keepTrue(t, file, string(data)+"\n")
	}
}

func TestReferenceComesFromTheKeys(t *testing.T) {
	tables := map[string]string{
		claimTable: markdownOf(claimKeys(), ""), ruleTable: markdownOf(ruleKeys(), ""), "settings": markdownOf(settingsKeys(), ""),
		credentialTable: markdownOf(credentialKeys(), ""),
	}
	for _, k := range sourceKeys() {
		tables[k.group] = markdownOf(sourceKeys(), k.group)
	}
	text := readText(t, reference)
	for name, markdown := range tables {
		marker := "<!-- keys: " + name + " -->\n"
		section := regexp.MustCompile(marker + `(\|.*\n)*`)
		if !section.MatchString(text) {
			t.Errorf("%s lacks %s", reference, marker)
		}
		text = section.ReplaceAllLiteralString(text, marker+markdown)
	}
	keepTrue(t, reference, text)
}

// judge returns what a JSON Schema validator and Load make of one file.
func judge(t *testing.T, file, text string) (byLoad []Problem, bySchema error) {
	t.Helper()
	schemaFile := sourceSchema
	if file == SettingsFile {
		schemaFile = settingsSchema
	}
	validator, err := jsonschema.NewCompiler().Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	var parsed table
	if _, err := toml.Decode(text, &parsed); err != nil {
		t.Fatal(err)
	}
	data, err := json.Marshal(parsed)
	if err != nil {
		t.Fatal(err)
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return load(file, text).Problems, validator.Validate(value)
}

func TestExamplesOfTheReferenceAreValid(t *testing.T) {
	examples := regexp.MustCompile("(?s)```toml\n# (\\S+)\n(.*?)```").FindAllStringSubmatch(readText(t, reference), -1)
	same(t, "examples that start with their file's name", len(examples), strings.Count(readText(t, reference), "```toml"))
	for _, example := range examples {
		if byLoad, bySchema := judge(t, example[1], example[2]); !IsFile(example[1]) || bySchema != nil || byLoad != nil {
			t.Errorf("%s: %v, %v", example[1], bySchema, byLoad)
		}
	}
}

func TestSchemasRefuseWhatLoadRefuses(t *testing.T) {
	for file, texts := range map[string][]string{
		"sources/a.toml": {
			"name = 'a'", urlLine + "ancor = 'a'", urlLine + "render = 'yes'", urlLine + "select = [1]", urlLine + "scope = 'all'",
			urlLine + "scope = 'site'\nmax_pages = 5001", urlLine + "[[claim]]\nid = 'a'\npattern = 'b'",
		},
		SettingsFile: {"max_size = 512", "every = '1d'", "[defaults]\n" + urlLine, "[defaults]\nrender = 1", "[[rule]]\nrender = true"},
	} {
		for _, text := range texts {
			if byLoad, bySchema := judge(t, file, text); bySchema == nil || byLoad == nil {
				t.Errorf("%q: the schema says %v, Load %v", text, bySchema, byLoad)
			}
		}
	}
}
