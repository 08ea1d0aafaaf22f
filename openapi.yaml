openapi: 3.0.3
info:
  title: pointmsd
  version: "1"
  description: >-
    Labels, segments and embeddings for point clouds and meshes. Each request holds one file: PLY, PCD, STL,
    OBJ, OFF, NPY, LAS, delimited text or JSON. Its content decides the format, never its name or type.
    An unknown, repeated or empty query parameter is a 400.
  license:
    name: Apache-2.0
    url: https://www.apache.org/licenses/LICENSE-2.0
servers:
  - url: /
security:
  - {}
  - apiKey: []
tags:
  - name: inference
    description: One shape in, one answer out.
  - name: operations
    description: What is loaded, and how the server is doing.

paths:
  /v1/classify:
    post:
      operationId: classify
      tags: [inference]
      summary: Label an object
      parameters:
        - $ref: "#/components/parameters/model"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/up"
        - name: top_k
          in: query
          description: How many labels to list. A model with fewer classes lists them all.
          schema: {type: integer, minimum: 1, default: 5}
      requestBody:
        $ref: "#/components/requestBodies/Shape"
      responses:
        "200":
          description: The best label, and the few best in order.
          headers:
            Server-Timing: {$ref: "#/components/headers/Server-Timing"}
            X-Trace-Id: {$ref: "#/components/headers/X-Trace-Id"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Classification"}
        "429": {$ref: "#/components/responses/TryLater"}
        "503": {$ref: "#/components/responses/TryLater"}
        4XX: {$ref: "#/components/responses/Refused"}
        5XX: {$ref: "#/components/responses/Failed"}

  /v1/segment:
    post:
      operationId: segment
      tags: [inference]
      summary: Label each point and face of an object with its part, or of a scene with its class
      parameters:
        - $ref: "#/components/parameters/model"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/up"
        - name: category
          in: query
          description: >-
            The object's category, from `/v1/models`. Without it the model predicts one,
            and an object that fits none is a 422.
          schema: {type: string, minLength: 1}
        - name: units
          in: query
          description: A scene's unit of length. Without it, it is found from the height of the room.
          schema:
            type: string
            enum: [m, cm, mm, ft, in]
        - name: output
          in: query
          description: "`ply` returns the input's points and faces with a `label` and a colour."
          schema:
            type: string
            enum: [json, ply]
            default: json
      requestBody:
        $ref: "#/components/requestBodies/Shape"
      responses:
        "200":
          description: A class for each record of the file, as JSON or as a labelled PLY.
          headers:
            Server-Timing: {$ref: "#/components/headers/Server-Timing"}
            X-Trace-Id: {$ref: "#/components/headers/X-Trace-Id"}
            X-Model-Version:
              description: The `model_version` of a PLY answer.
              schema: {type: string}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Segmentation"}
            application/octet-stream:
              schema: {type: string, format: binary}
        "429": {$ref: "#/components/responses/TryLater"}
        "503": {$ref: "#/components/responses/TryLater"}
        4XX: {$ref: "#/components/responses/Refused"}
        5XX: {$ref: "#/components/responses/Failed"}

  /v1/embed:
    post:
      operationId: embed
      tags: [inference]
      summary: Map an object to a vector, for similarity search
      parameters:
        - $ref: "#/components/parameters/model"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/up"
      requestBody:
        $ref: "#/components/requestBodies/Shape"
      responses:
        "200":
          description: The object's embedding and size.
          headers:
            Server-Timing: {$ref: "#/components/headers/Server-Timing"}
            X-Trace-Id: {$ref: "#/components/headers/X-Trace-Id"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Embedding"}
        "429": {$ref: "#/components/responses/TryLater"}
        "503": {$ref: "#/components/responses/TryLater"}
        4XX: {$ref: "#/components/responses/Refused"}
        5XX: {$ref: "#/components/responses/Failed"}

  /v1/models:
    get:
      operationId: listModels
      tags: [operations]
      summary: List the loaded models and the limits
      responses:
        "200":
          description: The models in order. The first that has a task is the default for it.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ModelList"}
        4XX: {$ref: "#/components/responses/Refused"}

  /healthz:
    get:
      operationId: health
      tags: [operations]
      summary: Tell that the process is alive
      security: []
      responses:
        "200": {$ref: "#/components/responses/Text"}
        4XX: {$ref: "#/components/responses/Refused"}

  /readyz:
    get:
      operationId: ready
      tags: [operations]
      summary: Tell whether the server wants requests
      security: []
      responses:
        "200": {$ref: "#/components/responses/Text"}
        "503": {$ref: "#/components/responses/TryLater"}
        4XX: {$ref: "#/components/responses/Refused"}

  /metrics:
    get:
      operationId: metrics
      tags: [operations]
      summary: Get the metrics in Prometheus's format
      security: []
      responses:
        "200": {$ref: "#/components/responses/Text"}
        4XX: {$ref: "#/components/responses/Refused"}

  /openapi.yaml:
    get:
      operationId: describe
      tags: [operations]
      summary: Get this description
      security: []
      responses:
        "200":
          description: This file.
          content:
            application/yaml: {}
        4XX: {$ref: "#/components/responses/Refused"}

components:
  securitySchemes:
    apiKey:
      type: http
      scheme: bearer
      description: Needed only if the server was started with `--api-key`.

  parameters:
    model:
      name: model
      in: query
      description: A name from `/v1/models`.
      schema: {type: string, minLength: 1}
    version:
      name: version
      in: query
      description: A `model_version`. If the model has another, the answer is a 409, so a stored index never mixes models.
      schema: {type: string, minLength: 1}
    up:
      name: up
      in: query
      description: >-
        The direction that is up in the file: `x`, `y`, `z`, `-x`, `-y`, `-z`, or a vector such as `0,-0.9,-0.4`.
        Leave it out if it is unknown.
      schema: {type: string, minLength: 1}
      example: z

  requestBodies:
    Shape:
      required: true
      description: "One file: raw under any content type, as a form's only field, or as JSON. `Content-Encoding: gzip` is allowed."
      content:
        application/octet-stream:
          schema: {type: string, format: binary}
        multipart/form-data:
          schema:
            type: object
            required: [file]
            properties:
              file: {type: string, format: binary}
        application/json:
          schema: {$ref: "#/components/schemas/Cloud"}

  headers:
    Server-Timing:
      description: Milliseconds in each stage, up to the start of the answer.
      required: true
      schema: {type: string}
    X-Trace-Id:
      description: The request's `trace_id` in the server's log and traces.
      required: true
      schema: {type: string, pattern: "^[0-9a-f]{32}$"}

  responses:
    Text:
      description: Plain text.
      content:
        text/plain:
          schema: {type: string}
    Refused:
      description: The request cannot be answered as it is. `detail` names the cause and the cure.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    TryLater:
      description: The server is full (429) or shutting down (503). The same request may succeed later.
      headers:
        Retry-After:
          description: Seconds to wait.
          required: true
          schema: {type: integer}
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Failed:
      description: The deadline passed (504), or the server failed (500).
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}

  schemas:
    Vector:
      type: array
      minItems: 3
      maxItems: 3
      items: {type: number, format: double}

    Cloud:
      type: object
      required: [points]
      properties:
        points:
          type: array
          items: {$ref: "#/components/schemas/Vector"}

    Input:
      type: object
      description: What was read. `min` and `max` bound the finite points, in the file's own coordinates.
      required: [format, points, valid_points, triangles, min, max]
      properties:
        format:
          type: string
          enum: [ply, pcd, stl, obj, "off", npy, las, xyz, pts, json]
        points: {type: integer, description: Point records. An STL has three for each triangle.}
        valid_points: {type: integer, description: Records with finite coordinates.}
        triangles: {type: integer, description: An n-gon counts as n-2.}
        min: {$ref: "#/components/schemas/Vector"}
        max: {$ref: "#/components/schemas/Vector"}

    Answer:
      type: object
      required: [model, model_version, input]
      properties:
        model: {type: string}
        model_version: {type: string, description: A digest of the weights and the preprocessing.}
        input: {$ref: "#/components/schemas/Input"}

    Prediction:
      type: object
      required: [label, score]
      properties:
        label: {type: string}
        score: {type: number, minimum: 0, maximum: 1}

    Classification:
      allOf:
        - $ref: "#/components/schemas/Answer"
        - $ref: "#/components/schemas/Prediction"
        - type: object
          required: [top]
          properties:
            top:
              type: array
              minItems: 1
              items: {$ref: "#/components/schemas/Prediction"}

    Embedding:
      allOf:
        - $ref: "#/components/schemas/Answer"
        - type: object
          required: [embedding, embedding_space, extents]
          properties:
            embedding:
              type: array
              description: Of unit length, so the dot product of two is their cosine. The built-in model gives 384 numbers.
              items: {type: number}
            embedding_space:
              type: string
              description: Embeddings compare only within one space. It changes with the model's version, and with whether `up` was stated.
            extents: {$ref: "#/components/schemas/Vector"}

    Segmentation:
      allOf:
        - $ref: "#/components/schemas/Answer"
        - type: object
          required: [classes, segments, unlabelled]
          properties:
            category: {type: string, description: "The object's category, given or predicted."}
            category_score: {type: number, minimum: 0, maximum: 1, description: The model's probability for that category.}
            up: {type: string, description: "A scene's up direction, given or found: an axis or a vector."}
            units: {type: string, description: "A scene's unit of length, given or found."}
            classes:
              type: array
              items: {type: string}
            segments:
              type: array
              description: An index into `classes` for each point record, in file order; -1 for a point that is not finite or is a sensor's no-return.
              items: {type: integer, minimum: -1}
            face_segments:
              type: array
              description: The same for each face record. Only meshes have it.
              items: {type: integer, minimum: -1}
            unlabelled: {type: integer, description: How many of `segments` are -1.}

    ModelList:
      type: object
      required: [models, limits]
      properties:
        models:
          type: array
          items: {$ref: "#/components/schemas/ModelCard"}
        limits: {$ref: "#/components/schemas/Limits"}

    ModelCard:
      type: object
      required: [name, version, tasks, embedding_size, terms, engine, device, precision]
      properties:
        name: {type: string}
        version: {type: string}
        tasks:
          type: array
          items:
            type: string
            enum: [classify, segment, embed]
        classes:
          type: array
          description: The labels of `/v1/classify`.
          items: {type: string}
        categories:
          type: array
          description: The categories of `/v1/segment`, each with its parts.
          items:
            type: object
            required: [name, parts]
            properties:
              name: {type: string}
              parts:
                type: array
                items: {type: string}
        scene_classes:
          type: array
          description: The classes of `/v1/segment` for a scene.
          items: {type: string}
        embedding_size: {type: integer}
        terms: {type: string, description: The terms of use of the data that the model was trained on.}
        engine:
          type: string
          enum: [onnxruntime, go]
        device:
          type: string
          enum: [cpu, cuda]
        precision:
          type: string
          enum: [fp32, bf16, int8]

    Limits:
      type: object
      description: Each is named after its flag. Sizes are in bytes and times in seconds.
      required: [max_body, max_points, max_faces, max_header, max_tiles, memory, threads, memory_wait, deadline, stall_timeout]
      properties:
        max_body: {type: integer, format: int64}
        max_points: {type: integer}
        max_faces: {type: integer}
        max_header: {type: integer}
        max_tiles: {type: integer}
        memory: {type: integer, format: int64}
        threads: {type: integer}
        memory_wait: {type: number}
        deadline: {type: number}
        stall_timeout: {type: number}

    Problem:
      type: object
      required: [title, status, code, detail]
      properties:
        title: {type: string}
        status: {type: integer}
        detail: {type: string, description: "The cause and the cure, for people. Its words may change."}
        code:
          type: string
          description: The cause, for programs.
          enum:
            - bad_parameter
            - bad_upload
            - unauthorized
            - not_found
            - unknown_model
            - method_not_allowed
            - upload_stalled
            - other_version
            - over_limit
            - unknown_format
            - unsupported_format
            - unsupported_encoding
            - broken_file
            - unusable_geometry
            - no_category
            - not_an_object
            - no_layout
            - full
            - internal
            - not_ready
            - deadline
