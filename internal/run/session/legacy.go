package session

type legacy struct {
	noPicture map[string]string
	Dirty     bool
}
