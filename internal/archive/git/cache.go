package git

import "sync"

// treeCache keeps the decoded trees used most recently, up to about cacheBytes. It has two generations, and drops the
// older one whole when the younger is full. The zero value is ready.
type treeCache struct {
	mu         sync.Mutex
	young, old map[hash]*tree
	bytes      int
}

func (c *treeCache) get(h hash) *tree {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.young[h] == nil && c.old[h] != nil {
		c.keep(c.old[h])
	}
	return c.young[h]
}

func (c *treeCache) put(t *tree) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.keep(t)
}

func (c *treeCache) keep(t *tree) {
	const treeBytes, nodeBytes = 192, 48
	bytes := treeBytes + len(t.data) + cap(t.nodes)*nodeBytes
	if c.young == nil || c.bytes+bytes > cacheBytes/2 {
		c.young, c.old, c.bytes = map[hash]*tree{}, c.young, 0
	}
	c.young[t.hash] = t
	c.bytes += bytes
}
