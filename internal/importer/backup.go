package importer

import (
	"archive/zip"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
)

// backup is what changedetection.io keeps. Older versions have all of it in url-watches.json. Newer ones have the
// settings in changedetection.json, and a folder with a watch.json or tag.json for each watch and group.
type backup struct {
	Watching map[string]json.RawMessage `json:"watching"`
	Settings struct {
		Headers  map[string]string `json:"headers"`
		Requests struct {
			Interval interval `json:"time_between_check"`
		} `json:"requests"`
		Application struct {
			Backend       string           `json:"fetch_backend"`
			Ignore        []string         `json:"global_ignore_text"`
			Remove        []string         `json:"global_subtractive_selectors"`
			Links         bool             `json:"render_anchor_tag_content"`
			Notifications []string         `json:"notification_urls"`
			Groups        map[string]watch `json:"tags"`
		} `json:"application"`
	} `json:"settings"`
}

var errNotBackup = errors.New(`this zip archive is not a backup of changedetection.io; save a spreadsheet as "CSV UTF-8"`)

func isZip(start []byte) bool { return strings.HasPrefix(string(start), "PK\x03\x04") }

// isWatchList reports whether JSON is changedetection.io's url-watches.json.
func isWatchList(text string) bool {
	var top struct{ Watching json.RawMessage }
	return json.Unmarshal([]byte(text), &top) == nil && top.Watching != nil
}

func (c *collector) readWatchList(text string) error {
	var b backup
	if err := decodeLeniently([]byte(text), &b); err != nil {
		return err
	}
	c.readWatches(&b)
	return nil
}

// decodeLeniently passes over a value of another type: versions differ in what they write for an unset key.
func decodeLeniently(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	if _, isType := errors.AsType[*json.UnmarshalTypeError](err); isType {
		return nil
	}
	return err
}

// readBackup unpacks only the files that define watches. The rest is their history and pictures.
func (c *collector) readBackup(file io.ReaderAt, size int64) error {
	archive, err := zip.NewReader(file, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return fmt.Errorf("the zip archive is damaged or cut off: %w", err)
	}
	const mostUnpacked = 16 * MaxSize
	parts := map[string]map[string]json.RawMessage{"changedetection.json": {}, "url-watches.json": {}, "watch.json": {}, "tag.json": {}}
	var unpacked uint64
	for _, entry := range archive.File {
		byFolder := parts[path.Base(entry.Name)]
		if byFolder == nil {
			continue
		}
		if unpacked += min(entry.UncompressedSize64, mostUnpacked+1); unpacked > mostUnpacked {
			return fmt.Errorf("the backup's settings unpack to more than %d MiB", mostUnpacked>>20)
		}
		if byFolder[path.Base(path.Dir(entry.Name))], err = unpack(entry); err != nil {
			return fmt.Errorf("%s: %w", entry.Name, err)
		}
	}
	// A backup of a newer version still holds the url-watches.json of before its upgrade, which is stale.
	settings := parts["changedetection.json"]
	if len(settings) == 0 {
		settings = parts["url-watches.json"]
	}
	if len(settings)+len(parts["watch.json"]) == 0 {
		return errNotBackup
	}
	var b backup
	for _, data := range settings {
		if err := decodeLeniently(data, &b); err != nil {
			return fmt.Errorf("the backup's settings are not JSON: %w", err)
		}
	}
	if len(parts["watch.json"]) > 0 {
		b.Watching = parts["watch.json"]
	}
	groups := map[string]watch{}
	maps.Copy(groups, b.Settings.Application.Groups)
	for id, data := range parts["tag.json"] {
		var group watch
		if decodeLeniently(data, &group) == nil {
			groups[id] = group
		}
	}
	b.Settings.Application.Groups = groups
	c.readWatches(&b)
	return nil
}

func unpack(entry *zip.File) ([]byte, error) {
	part, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer part.Close()
	return io.ReadAll(part)
}

// readWatches takes them in the order in which they were made, so that the ids are the same each time.
func (c *collector) readWatches(b *backup) {
	c.Format = FormatBackup
	var watches []watch
	for _, id := range slices.Sorted(maps.Keys(b.Watching)) {
		w := watch{id: id}
		if decodeLeniently(b.Watching[id], &w) != nil || json.Unmarshal(b.Watching[id], &w.keys) != nil {
			c.skip("The watch "+shown(id), "is not a set of keys")
			continue
		}
		watches = append(watches, w)
	}
	slices.SortStableFunc(watches, func(a, b watch) int { return cmp.Compare(a.Created, b.Created) })
	for _, w := range watches {
		c.readWatch(w, b)
	}
	if len(watches) == 0 {
		c.skip("The backup", "holds no watch")
	} else if len(b.Settings.Application.Notifications) > 0 {
		c.skip("The notification addresses", "not carried over; set email or webhook under [defaults]")
	}
}
