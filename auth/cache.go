package auth

import (
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const cacheSize = 250_000

// Cache keeps facts about access until a Change outdates them. It keeps the
// database out of the way of claims, and presence alive while it is down.
type Cache[V any] struct {
	mu      sync.Mutex
	values  *simplelru.LRU[string, V]
	changes uint64
}

// NewCache returns a cache in which each change outdates the key that outdated names.
func NewCache[V any](changes *Changes, outdated func(Change) string) *Cache[V] {
	values, _ := simplelru.NewLRU[string, V](cacheSize, nil) // fails only for a size below 1
	c := &Cache[V]{values: values}
	changes.Watch(func(change Change) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.changes++
		if change == (Change{}) {
			c.values.Purge()
		}
		c.values.Remove(outdated(change))
	})
	return c
}

// Get returns the value for key, loading it if need be. Callers must not modify it.
func (c *Cache[V]) Get(key string, load func() (V, error)) (V, error) {
	c.mu.Lock()
	value, ok := c.values.Get(key)
	before := c.changes
	c.mu.Unlock()
	if ok {
		return value, nil
	}
	value, err := load()
	c.mu.Lock()
	defer c.mu.Unlock()
	// A change during the load may have outdated what it read.
	if err == nil && c.changes == before {
		c.values.Add(key, value)
	}
	return value, err
}
