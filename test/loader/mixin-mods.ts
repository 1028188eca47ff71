import type { Sandbox } from '../support/sandbox.ts';

const IMPORTS = `import com.llamalad7.mixinextras.injector.ModifyReturnValue;
import org.spongepowered.asm.mixin.*;
import org.spongepowered.asm.mixin.injection.*;
import org.spongepowered.asm.mixin.injection.callback.*;`;

interface Overrides {
  metadata?: object;
  config?: object;
}

/**
 * Builds `MOD_ID.jar`, which has no entry point and no class but the mixin `GameMixin` that `source` declares.
 * `overrides` replaces fields of fabric.mod.json and of the mixin config. Returns the jar's path.
 */
export async function buildMixinMod(sandbox: Sandbox, modId: string, source: string, overrides: Overrides = {}) {
  // Neither name contains the mod's id, so attribution cannot rely on that convention.
  const mixinPackage = 'org.example.patches';
  const configName = 'patches.mixins.json';
  const config = {
    required: true,
    package: mixinPackage,
    compatibilityLevel: 'JAVA_25',
    mixins: ['GameMixin'],
    injectors: { defaultRequire: 1 },
    ...overrides.config,
  };
  await sandbox.write(`${modId}/src/main/java/GameMixin.java`, `package ${mixinPackage};\n${IMPORTS}\n${source}\n`);
  await sandbox.write(`${modId}/src/main/resources/${configName}`, JSON.stringify(config));
  await sandbox.write(
    `${modId}/src/main/resources/fabric.mod.json`,
    JSON.stringify({ schemaVersion: 1, id: modId, version: '1.0.0', mixins: [configName], ...overrides.metadata }),
  );
  await sandbox.runOrFail('build-mod', '--source', modId, '--out', `${modId}.jar`);
  return `${modId}.jar`;
}

/** The game loads `EntityTypes` at the first `summon`, so Mixin applies these during play. */
const renderEntityMixin = (members: string, superclass = 'Object') =>
  `@Mixin(standin.entity.EntityTypes.class) abstract class GameMixin extends ${superclass} { ${members} }`;

const renderNameHandler = (body: string) => `@Inject(method = "displayName", at = @At("HEAD"), cancellable = true)
  private static void onDisplayName(String type, CallbackInfoReturnable<String> callback) { ${body} }`;

const ABSENT_METHOD_HANDLER =
  '@Inject(method = "absentMethod", at = @At("HEAD")) private static void onAbsent(CallbackInfo callback) {}';

const THROW = 'throw new IllegalStateException("Thrown by a handler");';

export const MIXINS = {
  working: renderEntityMixin(renderNameHandler('callback.setReturnValue("Ghost");')),
  workingWithMixinExtras: renderEntityMixin(`@ModifyReturnValue(method = "displayName", at = @At("RETURN"))
    private static String replaceName(String original) { return "Ghost"; }`),
  wrongSuperclass: renderEntityMixin(renderNameHandler('callback.setReturnValue("Ghost");'), 'java.util.Random'),
  missingTarget: '@Mixin(targets = "net.minecraft.world.AbsentClass") abstract class GameMixin {}',
  failedInjectionAtStart: `@Mixin(net.minecraft.server.MinecraftServer.class)
    abstract class GameMixin { ${ABSENT_METHOD_HANDLER} }`,
  failedInjectionInPlay: renderEntityMixin(ABSENT_METHOD_HANDLER),
  throwingInCommand: renderEntityMixin(renderNameHandler(THROW)),
  throwingInTick: `@Mixin(standin.world.World.class) abstract class GameMixin {
    @Inject(method = "tick", at = @At("HEAD")) private void onTick(CallbackInfo callback) { ${THROW} }
  }`,
  throwingInLookup: renderEntityMixin(`@Inject(method = "isMonster", at = @At("HEAD"))
    private static void onIsMonster(String type, CallbackInfoReturnable<Boolean> callback) { ${THROW} }`),
};
