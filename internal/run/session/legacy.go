package session

type legacy struct {
	Dirty bool
}
