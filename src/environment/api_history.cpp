// From the release notes and migration guides of each library: "Deprecated and removed features" of CUDA, cuDNN and
// TensorRT, OpenCV's transition guides, and FFmpeg's doc/APIchanges. A test holds the toolkit's rows to the headers of
// each toolkit that is installed. The first row that fits wins.
#include "environment/api_history.h"

#include <array>

#include "environment/providers.h"

namespace gpumake {
namespace {

using enum ApiChange::Sort;

constexpr std::array kApiChanges = std::to_array<ApiChange>({
    {kToolkitProvider, kAdded, "7.5", "cuda_fp16.h"},
    {kToolkitProvider, kAdded, "8.0", "nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc"},
    {kToolkitProvider, kAdded, "9.0",
     "cooperative_groups.h mma.h CUBLAS_TENSOR_OP_MATH cublasSetMathMode __syncwarp "
     "__any_sync __all_sync __ballot_sync __shfl_sync __shfl_down_sync __shfl_up_sync __shfl_xor_sync"},
    {kToolkitProvider, kAdded, "10.0", "cudaGraph_t cudaGraphExec_t cudaStreamBeginCapture cudaLaunchHostFunc"},
    {kToolkitProvider, kAdded, "10.1",
     "cudaStreamCaptureModeGlobal cublasLt.h cublasLtHandle_t cusparseSpMatDescr_t cusparseDnMatDescr_t"},
    {kToolkitProvider, kAdded, "10.2",
     "CUmemGenericAllocationHandle CUmemAllocationProp cuMemCreate cuMemMap "
     "CU_DEVICE_ATTRIBUTE_VIRTUAL_ADDRESS_MANAGEMENT_SUPPORTED"},
    {kToolkitProvider, kAdded, "11.0",
     "cub/cub.cuh cuda_bf16.h __nv_bfloat16 nv_bfloat16 nv_bfloat162 __nv_bfloat162 cooperative_groups/reduce.h "
     "CUDA_R_16BF CUBLAS_COMPUTE_32F "
     "CUBLAS_COMPUTE_16F "
     "cublasComputeType_t "
     "CUBLAS_COMPUTE_32F_FAST_TF32 CUBLAS_TF32_TENSOR_OP_MATH cublasLtMatmulDescOpaque_t cublasLtMatrixLayoutOpaque_t "
     "cublasLtMatmulPreferenceOpaque_t cudaAccessPolicyWindow"},
    {kToolkitProvider, kAdded, "11.1", "cuda/pipeline nvrtcGetCUBIN nvrtcGetCUBINSize"},
    {kToolkitProvider, kAdded, "11.2",
     "CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED cudaMallocAsync cudaFreeAsync cudaMemPool_t "
     "cudaDeviceGetDefaultMemPool"},
    {kToolkitProvider, kAdded, "11.3", "cudaTypedefs.h cudaGetDriverEntryPoint cuGetProcAddress"},
    {kToolkitProvider, kAdded, "11.4", "cudaGraphInstantiateWithFlags cublasGetStatusString"},
    {kToolkitProvider, kAdded, "11.8",
     "cuda_fp8.h CUDA_R_8F_E4M3 CUDA_R_8F_E5M2 cudaLaunchKernelEx cudaLaunchConfig_t"},
    {kToolkitProvider, kAdded, "12.0", "CUtensorMap cuTensorMapEncodeTiled cudaGraphExecUpdateResultInfo CUlibrary"},
    {kToolkitProvider, kAdded, "12.2", "CU_MEM_LOCATION_TYPE_HOST_NUMA"},
    {kToolkitProvider, kAdded, "12.3", "cudaGraphConditionalHandle cudaGraphEdgeData"},
    {kToolkitProvider, kAdded, "12.4", "CUgreenCtx cuGreenCtxCreate"},
    {kToolkitProvider, kAdded, "12.5", "cudaGetDriverEntryPointByVersion cublasGemmGroupedBatchedEx"},
    {kToolkitProvider, kAdded, "12.8", "cuda_fp4.h cuda_fp6.h CUDA_R_4F_E2M1 __nv_fp8_e8m0 cudaMemcpyBatchAsync"},
    {kToolkitProvider, kRemoved, "9.0", "nppi", "NPP is now several libraries: nppial, nppicc, nppig and others."},
    {kToolkitProvider, kRemoved, "10.0", "cublas_device", "CMake before 3.12.2 still asks for it: upgrade CMake."},
    {kToolkitProvider, kRemoved, "11.0", "nppicom", "Drop it from the list of libraries; nvJPEG replaces it."},
    {kToolkitProvider, kRemoved, "11.0",
     "cusparseScsrmv cusparseDcsrmv cusparseScsrmm cusparseDcsrmm cusparseScsrmm2 cusparseDcsrmm2 cusparseHybMat_t "
     "cusparseSolveAnalysisInfo_t cusparseScsrgemm cusparseDcsrgemm cusparseScsr2csc cusparseDcsr2csc",
     "cuSPARSE's generic calls, such as cusparseSpMV, replace these."},
    {kToolkitProvider, kRemoved, "12.0",
     "csrsv2Info_t csrsm2Info_t csrgemm2Info_t CUSPARSE_MV_ALG_DEFAULT CUSPARSE_MM_ALG_DEFAULT CUSPARSE_CSRMV_ALG1 "
     "CUSPARSE_CSRMM_ALG1 cusparseScsr2dense cusparseDcsr2dense cusparseSdense2csr cusparseDdense2csr",
     "cuSPARSE's generic calls, such as cusparseSpSV, and their CUSPARSE_SP* constants replace these."},
    {kToolkitProvider, kRemoved, "10.1", "cudaConfigureCall cudaSetupArgument cudaLaunch",
     "clang asks for it when it does not know the toolkit: use a newer clang."},
    {kToolkitProvider, kRemoved, "13.0", "nppGetStreamContext nppSetStream nppGetStream",
     "Fill an NppStreamContext yourself, and call the functions that end in _Ctx."},

    {"cuDNN", kAdded, "5", "cudnnActivationDescriptor_t cudnnRNNDescriptor_t cudnnDropoutDescriptor_t"},
    {"cuDNN", kAdded, "7", "CUDNN_TENSOR_OP_MATH cudnnSetConvolutionGroupCount cudnnSetConvolutionMathType"},
    {"cuDNN", kAdded, "8", "cudnn_version.h cudnn_backend.h cudnnBackendDescriptor_t CUDNN_FMA_MATH"},
    {"cuDNN", kRemoved, "8",
     "CUDNN_CONVOLUTION_FWD_PREFER_FASTEST CUDNN_CONVOLUTION_FWD_SPECIFY_WORKSPACE_LIMIT "
     "CUDNN_CONVOLUTION_BWD_DATA_PREFER_FASTEST CUDNN_CONVOLUTION_BWD_FILTER_PREFER_FASTEST "
     "CUDNN_CONVOLUTION_BWD_DATA_SPECIFY_WORKSPACE_LIMIT CUDNN_CONVOLUTION_BWD_FILTER_SPECIFY_WORKSPACE_LIMIT "
     "cudnnConvolutionFwdPreference_t cudnnGetConvolutionForwardAlgorithm cudnnGetConvolutionBackwardDataAlgorithm "
     "cudnnGetConvolutionBackwardFilterAlgorithm cudnnSetRNNDescriptor",
     "The calls that end in _v7, such as cudnnGetConvolutionForwardAlgorithm_v7, replace these."},
    {"cuDNN", kRemoved, "9",
     "cudnnSetRNNDescriptor_v6 cudnnRNNForwardInference cudnnRNNForwardTraining cudnnRNNBackwardData "
     "cudnnRNNBackwardWeights cudnnGetRNNParamsSize cudnnGetRNNWorkspaceSize cudnnGetRNNLinLayerMatrixParams",
     "cudnnRNNForward and the calls that end in _v8 replace these."},

    {"TensorRT", kAdded, "6", "IBuilderConfig createBuilderConfig createNetworkV2 IPluginV2DynamicExt IPluginV2IOExt"},
    {"TensorRT", kAdded, "8", "buildSerializedNetwork"},
    {"TensorRT", kAdded, "8.4", "setMemoryPoolLimit MemoryPoolType"},
    {"TensorRT", kAdded, "8.5",
     "enqueueV3 getNbIOTensors getIOTensorName setTensorAddress getTensorShape TensorIOMode"},
    {"TensorRT", kAdded, "10", "IPluginV3 IPluginCreatorV3One"},
    {"TensorRT", kRemoved, "8",
     "DimsCHW DimsNCHW buildCudaEngine setFp16Mode setInt8Mode IPluginFactory myelin TRTNOEXCEPT"},
    {"TensorRT", kRemoved, "10",
     "NvCaffeParser.h NvUffParser.h NvUtils.h nvparsers nvcaffe_parser nvcaffeparser1 nvuffparser getBindingIndex "
     "getBindingDimensions "
     "getNbBindings bindingIsInput getBindingName getBindingDataType setBindingDimensions enqueueV2 "
     "setMaxWorkspaceSize setMaxBatchSize addFullyConnected IFullyConnectedLayer addConvolution addPooling "
     "addDeconvolution ResizeMode",
     "Tensors are now addressed by name (enqueueV3), and ONNX is the only parser."},
    {"TensorRT", kRemoved, "10", "destroy enqueue getMaxBatchSize setStride setPadding",
     "Objects are now freed with `delete`, and run with enqueueV3.", true},

    {"NCCL", kAdded, "2", "ncclGroupStart ncclGroupEnd"},
    {"NCCL", kAdded, "2.4", "ncclCommAbort ncclCommGetAsyncError"},
    {"NCCL", kAdded, "2.7", "ncclSend ncclRecv"},
    {"NCCL", kAdded, "2.10", "ncclAvg ncclBfloat16"},
    {"NCCL", kAdded, "2.14", "ncclConfig_t ncclCommInitRankConfig ncclInProgress"},
    {"NCCL", kAdded, "2.18", "ncclCommSplit"},
    {"NCCL", kAdded, "2.19", "ncclCommRegister ncclMemAlloc"},

    {"OptiX", kRemoved, "7", "optixu/* optix_world.h RTcontext", "OptiX 7 is another API altogether."},
    {"OptiX", kRemoved, "7.7", "optixModuleCreateFromPTX", "It is now optixModuleCreate."},
    {"OptiX", kAdded, "7.7", "optixModuleCreate"},

    {"OpenCV", kRemoved, "3",
     "opencv2/gpu/* opencv2/nonfree/* opencv2/contrib/* opencv2/legacy/* opencv_gpu opencv_contrib",
     "cv::gpu became cv::cuda."},
    {"OpenCV", kRemoved, "4", "opencv/* cv.h cv.hpp highgui.h cxcore.h", "Include <opencv2/opencv.hpp>."},
    {"OpenCV", kRemoved, "4",
     "CV_LOAD_IMAGE_* CV_CAP_* CV_BGR2* CV_RGB2* CV_GRAY2* CV_BGRA2* CV_RGBA2* CV_WINDOW_* CV_WND_* CV_INTER_* CV_AA "
     "CV_FILLED CV_FOURCC CV_FONT_* CV_IMWRITE_* CV_THRESH_* CV_RETR_* CV_CHAIN_* CV_TERMCRIT_* CV_RANSAC CV_MINMAX "
     "IplImage CvCapture CvMat cvLoadImage cvPoint cvScalar cvSize",
     "The C names have C++ forms: cv::IMREAD_COLOR, cv::COLOR_BGR2GRAY, cv::CAP_PROP_FPS, cv::LINE_AA."},
    {"OpenCV", kAdded, "3", "opencv2/imgcodecs* opencv2/videoio* opencv_imgcodecs opencv_videoio"},
    {"OpenCV", kAdded, "3.3", "opencv2/dnn*"},
    {"OpenCV", kAdded, "4.2", "DNN_BACKEND_CUDA DNN_TARGET_CUDA DNN_TARGET_CUDA_FP16"},
    {"OpenCV", kAdded, "4.5.1", "StereoSGM createStereoSGM"},

    {"FFmpeg", kRemoved, "4", "CODEC_FLAG_* CODEC_CAP_*", "The names now start with AV_."},
    {"FFmpeg", kRemoved, "5",
     "av_register_all avcodec_register_all avcodec_decode_video2 avcodec_encode_video2 "
     "av_free_packet AVPicture avpicture_*"},
    {"FFmpeg", kRemoved, "5", "codec", "A stream now has codecpar.", true},
    {"FFmpeg", kRemoved, "3", "PIX_FMT_* avcodec_alloc_frame CODEC_ID_*", "The constants now start with AV_."},
    {"PCL", kRemoved, "1.12", "pcl_isfinite pcl_isnan pcl_isinf", "Call std::isfinite and its kin."},
    {"Embree", kRemoved, "4", "RTCIntersectContext rtcInitIntersectContext", "It is now RTCRayQueryContext."},
    {"Ceres", kRemoved, "2.2",
     "LocalParameterization ceres/local_parameterization.h SetParameterization "
     "QuaternionParameterization EigenQuaternionParameterization",
     "Manifold replaces it."},
    {"Ceres", kAdded, "2.1", "Manifold ceres/manifold.h SetManifold", "", true},
    {"ONNX", kRemoved, "1.9", "onnx/optimizer/*", "The optimizer is now a project of its own."},
    {"Jetson's multimedia API", kRemoved, "35.4", "nvbuf_utils.h", "That is JetPack 5.1.2; NvBufSurface replaces it."},
    {"OpenCL's headers", kRemoved, "2021.04", "CL_EXT_SUFFIX__* CL_EXT_PREFIX__*", "Write CL_API_ for CL_EXT_."},
    {"Linux", kRemoved, "2.6.38", "linux/videodev.h", "Include <libv4l1-videodev.h> of libv4l, or turn V4L off."},
    {"glibc", kRemoved, "2.26", "xlocale.h", "Include <locale.h>."},
    {"glibc", kRemoved, "2.32", "sys/sysctl.h", "Linux code seldom uses it: delete the #include."},
    {"glibc", kRemoved, "2.42", "termio.h", "Include <termios.h>."},
    {"FFmpeg", kRemoved, "7", "channel_layout av_get_default_channel_layout av_get_channel_layout_nb_channels",
     "AVChannelLayout replaces these."},
    {"FFmpeg", kRemoved, "8", "avcodec_close", "Call avcodec_free_context."},
    {"Python", kRemoved, "3", "PyString_* PyInt_* Py_InitModule*", "The code is for Python 2."},
    {"Boost", kRemoved, "1.70", "get_io_service", "Call get_executor."},
    {"Boost", kRemoved, "1.87", "io_service", "It is now io_context.", true},
    {"TBB", kRemoved, "2021", "tbb/task_scheduler_init.h tbb/tbb_stddef.h tbb/atomic.h task_scheduler_init"},
});

}  // namespace

std::span<const ApiChange> api_changes() { return kApiChanges; }

const ApiChange* change_of(std::string_view name, std::string_view scope) {
  for (const ApiChange& change : kApiChanges) {
    if ((!change.needs_scope || scope == change.provider) && is_in_list(change.names, name)) return &change;
  }
  return nullptr;
}

}  // namespace gpumake
