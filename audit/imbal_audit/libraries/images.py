"""Libraries that read, sort and augment images, and those that augment text and sound in the same way."""

from imbal_audit.interpret.builtins import same
from imbal_audit.interpret.catalog import Entry, Library, Type
from imbal_audit.libraries.torch import MODULE
from imbal_audit.semantics.arrays.reshaping import keep
from imbal_audit.semantics.arrays.siblings import perturb, windows
from imbal_audit.semantics.networks import images, passes
from imbal_audit.semantics.networks.images import Transform
from imbal_audit.semantics.stores.data_sets import DataSet

TRANSFORM = Type(
    "torchvision.transforms.Compose",
    "handle",
    [Entry("__call__ augment augment_image augment_images", images.transform), Entry("*", same)],
)
_PLAIN = Entry(
    "CenterCrop Compose Grayscale Lambda Normalize Resize Sequential ToPILImage ToTensor ToTensorV2",
    Transform(),
    returns=TRANSFORM.name,
)
_TORCHVISION = [
    Entry(
        "CelebA CIFAR10 CIFAR100 EMNIST FashionMNIST Flowers102 Food101 ImageNet KMNIST MNIST OxfordIIITPet STL10 SVHN",
        DataSet("balanced"),
    ),
    Entry("DatasetFolder ImageFolder", images.Folder(in_batches=False), "root:path"),
    Entry("read_image", images.read_image),
    _PLAIN,
    Entry(
        """AutoAugment ColorJitter GaussianBlur RandAugment RandomAffine RandomApply RandomCrop RandomErasing
        RandomHorizontalFlip RandomPerspective RandomResizedCrop RandomRotation RandomVerticalFlip""",
        Transform(perturbs=True),
        returns=TRANSFORM.name,
    ),
    Entry("adjust_brightness adjust_contrast affine hflip rotate vflip", perturb),
    Entry(
        """alexnet convnext_base convnext_tiny densenet121 densenet169 densenet201 efficientnet_b0 efficientnet_b3
        efficientnet_b4 googlenet inception_v3 mobilenet_v2 mobilenet_v3_large mobilenet_v3_small resnet18 resnet34
        resnet50 resnet101 resnet152 vgg16 vgg19 vit_b_16""",
        passes.pretrained,
        returns=MODULE,
    ),
]
_PICTURES = [
    Entry("imread open", images.read_image),
    Entry("cvtColor fromarray resize", keep),
    Entry("view_as_windows", windows),
    Entry("flip GaussianBlur mirror random_noise rotate warp warpAffine", perturb),
]
_PICTURE = Type("PIL.Image.Image", "array", [Entry("convert resize", keep), Entry("rotate", perturb)])
_GROWER = Type("Augmentor.Pipeline", "handle", [Entry("process sample", images.grow), Entry("*", same)])
_SPLIT = images.SplitFolder(("train", "val", "test"), "output")

LIBRARIES = [
    Library("torchvision", _TORCHVISION, [TRANSFORM]),
    Library("cv2 imageio PIL skimage", _PICTURES, [_PICTURE]),
    Library(
        "albumentations audiomentations imgaug nlpaug", [_PLAIN, Entry("*", Transform(True), returns=TRANSFORM.name)]
    ),
    Library("librosa patchify", [Entry("frame patchify", windows)]),
    Library("Augmentor", [Entry("Pipeline", images.grower, returns=_GROWER.name)], [_GROWER], offers="training"),
    Library(
        "splitfolders split_folders",
        [Entry("fixed ratio", _SPLIT, "_ output:outputs * group_prefix:groups")],
        offers="training",
    ),
]
