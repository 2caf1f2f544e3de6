package git

import "sync"

// cache keeps the values used most recently, up to about cacheBytes. It has two generations, and drops the older one
// whole when the younger is full. The zero value is ready.
type cache[K comparable, V any] struct {
	mu         sync.Mutex
	young, old map[K]weighed[V]
	bytes      int
}

type weighed[V any] struct {
	value V
	bytes int
}

func (c *cache[K, V]) get(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	item, ok := c.young[key]
	if !ok {
		if item, ok = c.old[key]; ok {
			c.keep(key, item)
		}
	}
	return item.value, ok
}

func (c *cache[K, V]) put(key K, value V, bytes int) {
	const overhead = 128
	c.mu.Lock()
	defer c.mu.Unlock()
	c.keep(key, weighed[V]{value, bytes + overhead})
}

func (c *cache[K, V]) keep(key K, item weighed[V]) {
	if c.young == nil || c.bytes+item.bytes > cacheBytes/2 {
		c.young, c.old, c.bytes = map[K]weighed[V]{}, c.young, 0
	}
	c.young[key] = item
	c.bytes += item.bytes
}
