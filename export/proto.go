package export

import (
	"encoding/binary"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field numbers of onnx.proto, named by message and field.
const (
	modelIRVersion = 1
	modelProducer  = 2
	modelGraph     = 7
	modelOpset     = 8
	modelMetadata  = 14

	opsetDomain  = 1
	opsetVersion = 2

	entryKey   = 1
	entryValue = 2

	graphNode        = 1
	graphName        = 2
	graphInitializer = 5
	graphInput       = 11
	graphOutput      = 12
	graphValueInfo   = 13

	nodeInput     = 1
	nodeOutput    = 2
	nodeOpType    = 4
	nodeAttribute = 5
	nodeDomain    = 7

	attributeName  = 1
	attributeFloat = 2
	attributeInt   = 3
	attributeGraph = 6
	attributeInts  = 8
	attributeType  = 20

	tensorDims     = 1
	tensorDataType = 2
	tensorName     = 8
	tensorRawData  = 9

	valueInfoName      = 1
	valueInfoType      = 2
	typeTensor         = 1
	typeTensorElemType = 1
	typeTensorShape    = 2
	shapeDim           = 1
	dimValue           = 1
	dimParam           = 2
)

// Enumerations of onnx.proto.
const (
	dataFloat = 1
	dataInt64 = 7
	dataBool  = 9

	kindFloat = 1
	kindInt   = 2
	kindGraph = 5
	kindInts  = 7
)

// message is an encoded protobuf message. Like append, each method returns it with fields added.
type message []byte

func (m message) ints(field protowire.Number, values ...int) message {
	for _, v := range values {
		m = protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(v))
	}
	return m
}

func (m message) texts(field protowire.Number, values ...string) message {
	for _, v := range values {
		m = protowire.AppendString(m.tag(field), v)
	}
	return m
}

func (m message) nested(field protowire.Number, values ...message) message {
	for _, v := range values {
		m = protowire.AppendBytes(m.tag(field), v)
	}
	return m
}

func (m message) tag(field protowire.Number) message {
	return protowire.AppendTag(m, field, protowire.BytesType)
}

// begin starts a field whose size bytes the caller appends.
func (m message) begin(field protowire.Number, size int) message {
	return protowire.AppendVarint(m.tag(field), uint64(size))
}

// fields returns the contents of m's strings and nested messages, by field number.
func (m message) fields() (map[protowire.Number][]message, error) {
	found := map[protowire.Number][]message{}
	for len(m) > 0 {
		field, kind, size := protowire.ConsumeField(m)
		if size < 0 {
			return nil, protowire.ParseError(size)
		}
		if kind == protowire.BytesType {
			_, _, tag := protowire.ConsumeTag(m)
			content, _ := protowire.ConsumeBytes(m[tag:])
			found[field] = append(found[field], content)
		}
		m = m[size:]
	}
	return found, nil
}

func named(attribute string) message { return message{}.texts(attributeName, attribute) }

func intAttribute(name string, v int) message {
	return named(name).ints(attributeInt, v).ints(attributeType, kindInt)
}

func intsAttribute(name string, v ...int) message {
	return named(name).ints(attributeInts, v...).ints(attributeType, kindInts)
}

func floatAttribute(name string, v float32) message {
	m := protowire.AppendTag(named(name), attributeFloat, protowire.Fixed32Type)
	return message(protowire.AppendFixed32(m, math.Float32bits(v))).ints(attributeType, kindFloat)
}

func graphAttribute(name string, graph message) message {
	return named(name).nested(attributeGraph, graph).ints(attributeType, kindGraph)
}

// initializer starts a graph's field for a constant tensor, with room for the size bytes of data that end it.
func initializer(name string, dataType, size int, shape ...int) message {
	head := message{}.ints(tensorDims, shape...).ints(tensorDataType, dataType).texts(tensorName, name).begin(tensorRawData, size)
	return slices.Grow(append(message{}.begin(graphInitializer, len(head)+size), head...), size)
}

func floatInitializer(name string, data []float32, shape ...int) message {
	m := initializer(name, dataFloat, 4*len(data), shape...)
	for _, v := range data {
		m = binary.LittleEndian.AppendUint32(m, math.Float32bits(v))
	}
	return m
}

func intInitializer(name string, data []int) message {
	m := initializer(name, dataInt64, 8*len(data), len(data))
	for _, v := range data {
		m = binary.LittleEndian.AppendUint64(m, uint64(v))
	}
	return m
}

// valueInfo declares a float tensor's shape.
func valueInfo(t Tensor) message {
	var shape message
	for _, axis := range t.Axes {
		shape = shape.nested(shapeDim, message{}.texts(dimParam, axis))
	}
	shape = shape.nested(shapeDim, message{}.ints(dimValue, t.Columns))
	return declare(t.Name, message{}.nested(typeTensorShape, shape))
}

// declare names a float tensor; shape is empty where it is left to inference.
func declare(name string, shape message) message {
	tensor := append(message{}.ints(typeTensorElemType, dataFloat), shape...)
	return message{}.texts(valueInfoName, name).nested(valueInfoType, message{}.nested(typeTensor, tensor))
}
