package meaning

import "math"

// Vector is a direction, at one signed byte a dimension. The zero Vector is like nothing.
type Vector struct {
	Bytes  []byte
	length float64
}

// FromBytes reads a stored vector.
func FromBytes(stored []byte) Vector {
	return Vector{Bytes: stored, length: math.Sqrt(float64(dot(stored, stored)))}
}

func quantise(values []float64) Vector {
	largest := math.SmallestNonzeroFloat64
	for _, value := range values {
		largest = max(largest, math.Abs(value))
	}
	stored := make([]byte, len(values))
	for i, value := range values {
		stored[i] = byte(int8(math.Round(value / largest * math.MaxInt8)))
	}
	return FromBytes(stored)
}

// Similarity is the cosine of the angle between two vectors, or 0 if they cannot be compared.
func (v Vector) Similarity(other Vector) float64 {
	if len(v.Bytes) != len(other.Bytes) || v.length == 0 || other.length == 0 {
		return 0
	}
	return float64(dot(v.Bytes, other.Bytes)) / (v.length * other.length)
}

func dot(a, b []byte) (sum int64) {
	b = b[:len(a)]
	for i, value := range a {
		sum += int64(int8(value)) * int64(int8(b[i]))
	}
	return sum
}
