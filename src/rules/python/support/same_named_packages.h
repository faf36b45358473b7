// Common packages that the Python Package Index has under their module's name, separated by spaces. Each was looked up
// in the index.
#pragma once

#include <string_view>

namespace gpumake {

inline constexpr std::string_view kSameNamedPackages =
    "accelerate addict aiofiles aiohttp albumentations alembic anndata appdirs ase astropy attrdict audioread "
    "auraloss av awkward basicsr bidict bitsandbytes blobfile bokeh boto3 braceexpand build cachetools captum "
    "catboost cellpose cffi chainer chardet chex chumpy clearml click cloudpickle cmake colorama colorlog colossalai "
    "comet-ml compel configargparse controlnet-aux coremltools cryptography ctranslate2 cucim cudaq cuequivariance "
    "cuequivariance-torch cumm cvxopt cvxpy dacite dask dask-cuda dataclasses-json datasets dearpygui decorator "
    "decord deepdiff descartes dgl diffusers dill distro dlib docopt dominate drjit e3nn easydict editdistance "
    "efficientnet-pytorch einops einx ema-pytorch embreex equinox etils expecttest facexlib fairscale fairseq fastai "
    "fastapi fastcore faster-whisper fastprogress fbgemm-gpu filelock fire flask flatbuffers flax fsspec ftfy future "
    "fvcore gast gdown geopandas gevent gfpgan gguf glfw glob2 gpustat gpytorch gradio graphviz gym gymnasium h5py "
    "hatchling hdbscan hjson hqq httpx huggingface-hub humanize hyperpyyaml hypothesis icecream ijson imageio "
    "imageio-ffmpeg imgaug imgui importlib-metadata importlib-resources imutils inflect iniconfig insightface "
    "intel-extension-for-pytorch iopath ipdb ipywidgets jax jaxlib jaxtyping jieba jinja2 jittor jiwer joblib "
    "jsonlines jsonschema julius kaldiio kaleido keras keras-preprocessing kornia lark lazy-loader librosa "
    "liger-kernel lightgbm lightning lion-pytorch llama-index llvmlite lmdb lmdeploy loguru lpips lxml lz4 mako "
    "markdown markupsafe matplotlib maturin mediapipe mediapy memory-profiler mindspore mistral-common mitsuba "
    "ml-collections ml-dtypes mlflow mlx mmdet mmdet3d mmengine mmocr mmpose mmrotate modelscope moderngl monai "
    "more-itertools motmetrics moviepy mpi4py mpmath msgpack msgspec mujoco multiprocess munch munkres mxnet mypy "
    "nanobind natsort nequip nerfstudio nest-asyncio netcdf4 networkx nibabel ninja nltk nose numba numexpr numpy "
    "numpyro nvitop nvtx ogb omegaconf oneflow onnx onnxscript onnxsim open3d openai openmm openpyxl opt-einsum optax "
    "optimum optuna orjson outlines packaging paddlenlp paddleocr pandas parameterized paramiko pathos pathspec pccm "
    "peft pennylane pesq pexpect phonemizer pip piq platformdirs plotly pluggy plyfile polars polyscope pooch "
    "portalocker pretrainedmodels prettytable prometheus-client psutil ptflops pyarrow pyaudio pybind11 pybullet "
    "pyclipper pycocotools pydantic pydantic-settings pydicom pydot pydub pygame pyglet pygltflib pygments pykeops "
    "pymeshfix pymeshlab pynput pyopencl pyparsing pypinyin pyquaternion pyrender pyscf pystoi pytest pythran pytools "
    "pytorch-lightning pytorch-metric-learning pytorch-msssim pyvista pyworld qiskit qiskit-aer qwen-vl-utils "
    "rapidfuzz rasterio ray rdkit realesrgan regex rembg requests resampy rich roma rotary-embedding-torch rtree "
    "sacrebleu sacremoses safetensors sapien scanpy scikit-build-core scipy seaborn sentence-transformers "
    "sentencepiece seqeval setproctitle setuptools setuptools-rust setuptools-scm sgl-kernel sglang shapely "
    "simplejson sionna six smplx sounddevice soundfile soxr spacy spandrel speechbrain sqlalchemy statsmodels "
    "streamlit submitit supervision sympy tabulate taichi tblib tenacity tensorboard tensordict tensorflow "
    "tensorflow-addons tensorflow-datasets tensorflow-hub tensorflow-io tensorflow-metal tensorflow-probability "
    "tensorflow-text tensorrt tensorrt-llm termcolor terminaltables thop threadpoolctl thundersvm tifffile tiktoken "
    "timm tokenizers toml tomli tomlkit toolz torch torch-directml torch-geometric torch-tensorrt torchani torchao "
    "torchdata torchdiffeq torchinfo torchlibrosa torchmetrics torchrec torchsde torchsummary torchtune torchtyping "
    "tornado tqdm traitlets transformers transforms3d trimesh trl tsnecuda typeguard typer typing-extensions tyro "
    "ujson ultralytics unidecode unsloth unsloth-zoo urllib3 uvicorn uvloop vector-quantize-pytorch versioneer viser "
    "vtk wandb watchdog webdataset websockets werkzeug wget wheel wheel-stub whisperx wrapt x-transformers xarray "
    "xatlas xgboost xgrammar xmltodict xxhash yacs yapf zarr zstandard";

}  // namespace gpumake
